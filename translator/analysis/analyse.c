/* Where the analysis starts, and how it ends. */
#include "walker.h"

static struct walker *start(struct unit *unit, const struct nest *nest, const struct node *code) {
  struct analysis *analysis = NEW(struct analysis);
  struct walker *walker = analysis->walker = NEW(struct walker);
  analysis->unit = unit;
  analysis->nest = nest;
  *walker = (struct walker){.analysis = analysis,
                            .terms = &analysis->terms,
                            .locations = &analysis->locations,
                            .top.has_labels = find_kind(code, NODE_LABEL) != NULL};
  walker->frame = &walker->top;
  move_to(walker, NULL, NULL);
  return walker;
}

/* On the device a value is the code's own copy, but what it points to is not. */
static bool is_copy(const struct walker *walker, const struct variable *variable) {
  if (!walker->on_device) return false;
  const struct argument *argument = walker->kernel ? argument_for(walker->kernel, variable) : NULL;
  return argument ? argument->kind != KPAR_ARGUMENT_OBJECT : !is_global_object(variable);
}

static void mark_owners(struct walker *walker) {
  EACH (binding, walker->owned) {
    location_list within = locations_within(walker->locations, (*binding)->address.location);
    EACH (part, within) *APPEND((*part)->owners) = (*binding)->variable;
  }
  EACH (local, walker->locals) {
    location_list within = locations_within(walker->locations, *local);
    EACH (part, within) (*part)->may_be_local = true;
  }
}

static struct analysis *finish(struct walker *walker) {
  struct analysis *analysis = walker->analysis;
  if (walker->from_integers) {
    EACH (location, walker->made_integers)
      merge_locations(walker->locations, walker->from_integers, *location);
    *APPEND(walker->from_elsewhere) = walker->from_integers;
  }
  settle_locations(walker->locations);
  if (walker->on_device) find_puns(walker->locations);
  EACH (location, walker->from_elsewhere) mark_outside(*location);
  if (walker->top.result) mark_outside(walker->top.result);
  EACH (outer, analysis->outer) {
    outer->location = find_location(outer->location);
    outer->in_function = map_get2(&walker->outer, outer->variable, &walker->top) != NULL;
    mark_outside(is_copy(walker, outer->variable) ? outer->location->content : outer->location);
  }
  mark_owners(walker);
  settle_variance(walker);
  return analysis;
}

/* As if from outside: none of the code's variables is in sight, and its mentions are no partial
 * results. */
struct value value_before(struct analysis *analysis, const struct node *node) {
  struct walker *walker = analysis->walker;
  struct frame *frame = walker->frame, outside = {.is_outside = true};
  bool was_before = walker->is_before;
  walker->frame = &outside;
  walker->is_before = true;
  struct value value =
      node ? walk(walker, node) : (struct value){.term = constant_term(walker->terms, 0)};
  walker->frame = frame;
  walker->is_before = was_before;
  return value;
}

static void add_counters(struct walker *walker, const struct nest *nest) {
  for (size_t i = 0; i < nest->loops.count; i++) {
    struct atom *counter = new_atom(walker->terms, ATOM_COUNTER, 1U << i);
    struct scope *scope = NEW(struct scope);
    *scope = (struct scope){.kind = SCOPE_LOOP,
                            .trips = nest->loops.items[i].trips,
                            .most_trips = nest->loops.items[i].trips,
                            .number = (int)i};
    counter->loop = scope;
    walker->analysis->counters[i] = counter;
  }
}

static void declare_index(struct walker *walker, const struct loop *loop, size_t number) {
  struct analysis *analysis = walker->analysis;
  const struct atom *counter = analysis->counters[number];
  struct value first = value_before(analysis, loop->first);
  struct scope *scope = (struct scope *)counter->loop;
  struct value bound = value_before(analysis, loop->bound);
  struct value index = index_value(walker, loop, counter, first, bound);
  count_trips(walker, scope, loop, first, bound);
  struct binding *binding = declare(walker, loop->index);
  /* The body may not change it, whatever else the function does with it. */
  binding->is_tracked = true;
  binding->value = index;
  store_location(walker->locations, binding->address.location, index.location, loop->index->type);
}

static void enter_operators(struct walker *walker, const struct nest *nest) {
  EACH (target, nest->targets) {
    const struct function *function = named_function(target->function);
    walker->site = target->function;
    if (function && function->kind == CALL_VISIBLE) enter_function(walker, function, NULL, 0);
  }
  walker->site = NULL;
}

struct analysis *analyse_nest(const struct nest *nest) {
  struct walker *walker = start(nest->unit, nest, nest->body);
  add_counters(walker, nest);
  EACH (loop, nest->loops) declare_index(walker, loop, (size_t)(loop - nest->loops.items));
  EACH (own, nest->privates) bind_private(walker, own);
  enter_operators(walker, nest);
  walk(walker, nest->body);
  return finish(walker);
}

struct analysis *analyse_code(struct unit *unit, const struct node *code) {
  struct walker *walker = start(unit, NULL, code);
  struct value value = walk(walker, code);
  if (value.location && !code->is_lvalue)
    store_location(walker->locations, walker->top.result = new_location(walker->locations),
                   value.location, code->type);
  return finish(walker);
}

struct analysis *analyse_function(struct unit *unit, struct function *function) {
  if (!function->analysis) function->analysis = analyse_code(unit, function->body);
  return function->analysis;
}

/* Two pointers from outside may be equal. A pointer that is stored through one may then be followed
 * through the other, if it is the same member or an element of the same type. */
static void follow_stored_pointers(struct walker *walker) {
  struct map stored = {0};
  for (unsigned kind = ACCESS_WRITE; kind; kind = kind == ACCESS_WRITE ? ACCESS_READ : 0)
    EACH (each, walker->analysis->accesses) {
      const struct access *access = *each;
      if (!(access->kind & kind) || !access->lvalue || !is_pointer(access->type) ||
          variable_at(access->address))
        continue;
      const void *key = access->lvalue->kind == NODE_MEMBER ? (const void *)access->lvalue->field
                                                            : access->type->plain;
      struct location *known = map_get(&stored, key);
      if (known || kind == ACCESS_WRITE)
        map_put(&stored, key,
                merge_locations(
                    walker->locations, known,
                    load_location(walker->locations, access->address.location, access->type)));
    }
}

struct analysis *analyse_kernel(struct unit *unit, const struct kernel *kernel) {
  struct walker *walker = start(unit, NULL, kernel->code.body);
  walker->kernel = kernel;
  walker->on_device = true;
  add_counters(walker, kernel->nest);
  EACH_NEST (nest, kernel->nest)
    if (!nest->serial) enter_operators(walker, nest);
  walk(walker, kernel->code.body);
  follow_stored_pointers(walker);
  follow_addresses(walker, kernel->code.body, NULL);
  return finish(walker);
}

/* What the caller does with a pointer that the function returns or stores is not known here. */
static void expect_any_use(struct walker *walker, const struct frame *frame) {
  struct locations *locations = walker->locations;
  const struct type *result = frame->function->result;
  if (is_pointer(result))
    store_location(locations, frame->result, location_of_anything(locations, result->element),
                   result);
  else if (holds_pointers(result))
    store_location(locations, frame->result,
                   content_of(locations, location_of_anything(locations, result)), result);
  settle_locations(locations);
  find_puns(locations);
  EACH (pointer, walker->analysis->pointers) {
    /* What goes unused gets no shape, and the caller must hear of these. */
    if (find_location(*pointer)->flags & KPAR_ADDRESS_SEEN)
      find_location(*pointer)->flags |= KPAR_READ;
    mark_outside(*pointer);
  }
  EACH (outer, walker->analysis->outer) mark_outside(outer->location);
  EACH (location, locations->all)
    if (!(*location)->merged && (*location)->outside && (*location)->stored_by &&
        pointee_of(*location))
      pointee_of(*location)->flags |= KPAR_USED | KPAR_INDEXED;
}

struct analysis *analyse_exported(struct unit *unit, struct function *function) {
  struct walker *walker = start(unit, NULL, NULL);
  walker->on_device = true;
  walker->site = function->body;
  struct frame *frame = enter_function(walker, function, NULL, 0);
  EACH (parameter, function->parameters) {
    const struct binding *binding = map_get(&frame->bindings, *parameter);
    const struct type *type = (*parameter)->type;
    add_pointees(walker->locations, &walker->analysis->pointers,
                 load_location(walker->locations, binding->address.location, type), type);
  }
  follow_addresses(walker, NULL, function);
  expect_any_use(walker, frame);
  return finish(walker);
}
