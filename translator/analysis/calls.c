/* What calls and atomic operations touch. */
#include "walker.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

/* Past either, a function's further calls share its latest frame, and lose their terms. */
enum { MOST_FRAMES = 2000, MOST_WORK = 300000 };

const char *summary_symbol(const struct function *function) {
  return format("%s_needs_pragma_kpar_function", function->symbol);
}

const char *pointer_symbol(const struct function *function, size_t number) {
  return format("%s_%zu", summary_symbol(function), number);
}

static void pass_arguments(struct walker *walker, struct frame *frame,
                           const struct value *arguments, size_t count, bool is_new) {
  for (size_t i = 0; i < count && i < frame->function->parameters.count; i++) {
    struct variable *parameter = frame->function->parameters.items[i];
    struct binding *binding = map_get(&frame->bindings, parameter);
    store_location(walker->locations, binding->address.location, arguments[i].location,
                   parameter->type);
    if (!binding->is_tracked) note_in_memory(walker, arguments[i], parameter->type);
    /* One walk of a recursive function stands for all its calls. */
    if (is_new && binding->is_tracked && !frame->function->is_recursive)
      binding->value = arguments[i];
  }
}

static void summarise(struct walker *walker, struct frame *frame) {
  struct map seen = {0};
  for (size_t i = frame->first_access; i < frame->end_access; i++) {
    struct access *access = walker->analysis->accesses.items[i];
    uintptr_t kind = access->kind * 4 + access->is_unseen * 2 + access->is_atomic;
    if (set_add2(&seen, find_location(access->address.location), (void *)kind))
      *APPEND(frame->summary) = access;
  }
}

/* The function's accesses happen again, at addresses that only their locations tell. */
static void repeat_frame(struct walker *walker, struct frame *frame) {
  if (!frame->summary.count) summarise(walker, frame);
  EACH (each, frame->summary) {
    struct access access = **each;
    struct location *location = access.address.location;
    access.address = unknown_value(walker, pointer_to(walker->analysis->unit->types.void_type));
    access.address.location = location;
    access.stored = NULL;
    record(walker, access);
  }
}

static void walk_body(struct walker *walker, struct frame *frame) {
  struct walker caller = *walker;
  frame->is_open = true;
  frame->first_access = walker->analysis->accesses.count;
  walker->jump_target = NULL;
  walker->atomic = NULL;
  walker->in_inner_scan = true;
  walk(walker, frame->function->body);
  frame->is_open = false;
  frame->end_access = walker->analysis->accesses.count;
  walker->changes.count = caller.changes.count;
  walker->jump_target = caller.jump_target;
  walker->atomic = caller.atomic;
  walker->in_inner_scan = caller.in_inner_scan;
  walker->position = caller.position;
}

struct frame *enter_function(struct walker *walker, const struct function *function,
                             const struct value *arguments, size_t count) {
  struct frame *frame = map_get(&walker->latest, function), *caller = walker->frame;
  if (frame && (frame->is_open || walker->frames > MOST_FRAMES || walker->work > MOST_WORK)) {
    walker->analysis->repeats_frames |= !frame->is_open;
    pass_arguments(walker, frame, arguments, count, false);
    if (frame->is_open)
      record(walker, (struct access){.kind = ACCESS_TRAP, .node = function->body});
    else
      repeat_frame(walker, frame);
    struct frame *repeated = NEW(struct frame);
    repeated->result = frame->result;
    return repeated;
  }
  if (!frame) *APPEND(walker->entered) = (struct function *)function;
  map_put(&walker->latest, function, frame = NEW(struct frame));
  walker->frames++;
  frame->function = function;
  frame->has_labels = find_kind(function->body, NODE_LABEL) != NULL;
  frame->result = new_location(walker->locations);
  walker->frame = frame;
  EACH (parameter, function->parameters) declare(walker, *parameter);
  pass_arguments(walker, frame, arguments, count, true);
  walk_body(walker, frame);
  walker->frame = caller;
  return frame;
}

static struct value call_visible(struct walker *walker, const struct node *node,
                                 const struct value *arguments, size_t count) {
  const struct node *site = walker->site;
  if (!site) walker->site = node;
  struct frame *frame = enter_function(walker, node->function, arguments, count);
  walker->site = site;
  struct value result = !frame->returned ? unknown_value(walker, node->type)
                        : frame->returned->incoming.count == 1 && !frame->returned->loop
                            ? frame->returned->address
                            : atom_value(walker, frame->returned, node->type);
  result.location = load_location(walker->locations, frame->result, node->type);
  return result;
}

static const struct type *pointed_type(const struct node *argument) {
  const struct type *type = bare(argument)->type;
  return type->element && !is_complex(type) ? innermost_element(type->element) : type;
}

/* memcpy and memmove may carry pointers. */
static void copy_memory(struct walker *walker, const struct node *node, struct location *to,
                        struct location *from) {
  const struct type *written = pointed_type(argument(node, 0)),
                    *read = pointed_type(argument(node, 1));
  if (same_type(written, read) && !is_void(written) && !written->is_char) {
    mark_location(to, written, 0);
    mark_location(from, written, 0);
    store_location(walker->locations, to, load_location(walker->locations, from, written), written);
  } else if (holds_pointers(written) || holds_pointers(read) ||
             (is_void(written) && is_void(read))) {
    struct location *both = merge_locations(walker->locations, to, from);
    both->copied_blindly = true;
    if (is_arithmetic(written) || is_arithmetic(read)) both->as_number |= KPAR_USED;
  }
}

/* A range is as long as the third argument, if there is one, and may be empty if that varies. */
static void record_argument(struct walker *walker, const struct node *node, size_t number,
                            const struct value *arguments, const struct term *inputs) {
  char letter = node->function->library->pointers[number];
  struct access access = {.kind = letter == 'R' ? ACCESS_READ : ACCESS_WRITE,
                          .node = node,
                          .argument = (unsigned)number + 1,
                          .address = arguments[number],
                          .type = walker->analysis->unit->types.void_type,
                          .stored = inputs};
  const struct position *position = walker->position;
  if (letter == 'w') {
    access.type = argument(node, number)->type->element;
    access.bytes = access.type->size;
  } else {
    mark_location(access.address.location, access.type, KPAR_INDEXED);
    struct location *location = find_location(access.address.location);
    bool has_length = argument(node, 2) != NULL;
    if (has_length && is_point(arguments[2].bounds) && arguments[2].bounds.low > 0) {
      access.bytes = (size_t)arguments[2].bounds.low;
      location->range_size = larger(location->range_size, access.bytes);
    } else if (has_length) {
      struct scope *scope = enter_scope(walker, SCOPE_LOOP, node);
      scope->tested = arguments[2].term;
      scope->is_never = !arguments[2].bounds.high;
    }
    /* It may start anywhere in an array that it does not name. That doubt costs only a mapping. */
    if (walker->on_device && has_length &&
        !(access.bytes && is_array(without_casts(argument(node, number))->type)))
      location->range_size = SIZE_MAX;
  }
  record(walker, access);
  walker->position = position;
}

static struct value call_library(struct walker *walker, const struct node *node,
                                 const struct value *arguments, size_t count) {
  const char *letters = node->function->library->pointers;
  size_t pointers = smaller(strlen(letters), count);
  struct value result = {0};
  for (size_t i = 0; i < count; i++) {
    struct value input = arguments[i];
    if (i < pointers && tolower(letters[i]) == 'w') continue;
    if (i < pointers && letters[i] == 'R' && input.location)
      input.term = load_term(walker->terms, input, walker->analysis->unit->types.void_type);
    result = operation_value(walker, (uintptr_t)node->function, node->type, result, input);
  }
  for (size_t i = pointers; i-- > 0;)
    if (letters[i] != '-' && arguments[i].location)
      record_argument(walker, node, i, arguments, result.term);
  if (strncmp(letters, "WR", 2) == 0 && count > 1 && arguments[0].location && arguments[1].location)
    copy_memory(walker, node, arguments[0].location, arguments[1].location);
  return is_pointer(node->type) && count ? arguments[0] : result;
}

static struct value call_unseen(struct walker *walker, const struct node *node,
                                const struct value *arguments, size_t count) {
  const struct function *function = node->function;
  bool pure = function && function->is_declared_pure;
  bool summarised = call_kind(node) == CALL_EXTERNAL && walker->on_device &&
                    (!walker->kernel || walker->kernel->symbol);
  struct access access = {.kind = pure ? ACCESS_READ : KPAR_USED | ACCESS_OUTPUT,
                          .node = node,
                          .type = walker->analysis->unit->types.void_type,
                          .is_unseen = true};
  struct location *elsewhere = *APPEND(walker->from_elsewhere) = new_location(walker->locations);
  access.address = unknown_value(walker, pointer_to(access.type));
  access.address.location = elsewhere;
  record(walker, access);
  for (size_t i = 0, number = 0; i < count; i++) {
    const struct type *type = argument(node, i)->type;
    location_list pointees = {0};
    add_pointees(walker->locations, &pointees, arguments[i].location, type);
    access.kind = pure || (is_pointer(type) && type->element->is_const) ? ACCESS_READ : KPAR_USED;
    EACH (pointee, pointees) {
      if (summarised)
        *APPEND(find_location(*pointee)->external) = pointer_symbol(function, number++);
      access.argument = (unsigned)i + 1;
      access.address = arguments[i];
      access.address.location = *pointee;
      record(walker, access);
    }
  }
  struct value result = unknown_value(walker, node->type);
  result.location = load_location(walker->locations, elsewhere, node->type);
  return result;
}

/* Other pointers can only be printed as addresses. */
static bool is_text(const struct unit *unit, const struct node *call, const struct type *type) {
  if (!is_pointer(type)) return false;
  const struct node *pattern = bare(argument(call, call_kind(call) == CALL_PRINT));
  bool wide_text = !is_kind(pattern, NODE_STRING) || strstr(pattern->string->bytes, "ls") ||
                   strchr(pattern->string->bytes, 'S');
  return type->element->is_char || (wide_text && same_type(type->element, unit->types.wide_char));
}

static void call_reporter(struct walker *walker, const struct node *node,
                          const struct value *arguments, size_t count) {
  const struct unit *unit = walker->analysis->unit;
  for (size_t i = 0; i < count; i++) {
    if (!arguments[i].location || !is_text(unit, node, argument(node, i)->type)) continue;
    mark_location(arguments[i].location, unit->types.void_type, KPAR_INDEXED);
    record(walker, (struct access){.kind = ACCESS_READ,
                                   .node = node,
                                   .address = arguments[i],
                                   .type = unit->types.void_type});
  }
  if (call_kind(node) != CALL_CHECK)
    record(walker,
           (struct access){.kind = call_kind(node) == CALL_PRINT ? ACCESS_OUTPUT : ACCESS_STOP,
                           .node = node});
}

struct value walk_call(struct walker *walker, const struct node *node) {
  size_t count = argument_count(node);
  struct value *arguments = allocate(count * sizeof *arguments);
  enum call_kind kind = call_kind(node);
  walk(walker, live_child(node, 0));
  for (size_t i = 0; i < count; i++) arguments[i] = walk(walker, argument(node, i));
  walker->analysis->may_lock |= kind == CALL_FOREIGN || kind == CALL_FENCE;
  if (kind == CALL_VISIBLE) return call_visible(walker, node, arguments, count);
  if (kind == CALL_LIBRARY) return call_library(walker, node, arguments, count);
  if (is_unseen(kind)) return call_unseen(walker, node, arguments, count);
  call_reporter(walker, node, arguments, count);
  return (struct value){0};
}

struct value walk_atomic(struct walker *walker, const struct node *node) {
  const struct type *type = child(node, 0)->type->element;
  struct access access = {.kind = KPAR_USED, .node = node, .type = type, .bytes = type->size};
  struct value object = walk(walker, child(node, 0));
  if (!object.location) object.location = new_location(walker->locations);
  walker->analysis->synchronises = walker->analysis->may_lock = true;
  EACH_ARGUMENT (operand, node) {
    access.address = walk(walker, operand);
    struct location *given = access.address.location;
    bool by_address = given && !same_type(operand->type, type);
    if (by_address) record(walker, access);
    store_location(walker->locations, object.location,
                   by_address ? load_location(walker->locations, given, type) : given, type);
  }
  access.address = object;
  access.is_atomic = true;
  record(walker, access);
  struct value result = unknown_value(walker, node->type);
  struct location *held = load_location(walker->locations, object.location, type);
  if (held) held->flags |= KPAR_INDEXED;
  if (holds_pointers(node->type)) result.location = held;
  return result;
}
