/* The variables that the walk meets, and the values of those that it tracks. */
#include "walker.h"

static struct interval bounds_of(const struct type *type) {
  return is_pointer(type) ? (struct interval){0, 0} : interval_of_type(type);
}

struct value atom_value(struct walker *walker, struct atom *atom, const struct type *type) {
  atom->is_pointer = is_pointer(type);
  return (struct value){.term = atom_term(walker->terms, atom), .bounds = bounds_of(type)};
}

struct value unknown_value(struct walker *walker, const struct type *type) {
  return atom_value(walker, new_atom(walker->terms, ATOM_UNKNOWN, VARIES | IS_FROM_DATA), type);
}

struct atom *new_merge(struct walker *walker, const struct type *type) {
  struct atom *merge = new_atom(walker->terms, ATOM_MERGE, 0);
  merge->is_pointer = is_pointer(type);
  return merge;
}

void add_incoming(struct atom *merge, const struct term *term, const struct position *position) {
  *APPEND(merge->incoming) = (struct incoming){term, position};
}

static struct value new_address(struct walker *walker, struct variable *variable,
                                unsigned variance) {
  struct atom *atom = new_atom(walker->terms, ATOM_ADDRESS, variance);
  atom->variable = variable;
  atom->is_pointer = true;
  return (struct value){.term = atom_term(walker->terms, atom),
                        .location = new_location(walker->locations)};
}

static bool may_track(const struct variable *variable) {
  const struct type *type = variable->type;
  return (is_real(type) || is_pointer(type)) && !type->is_volatile && !type->is_atomic &&
         !variable->is_address_taken && !variable->is_named_elsewhere && !variable->is_generated;
}

struct binding *declare(struct walker *walker, struct variable *variable) {
  struct binding *binding = NEW(struct binding);
  binding->variable = variable;
  binding->address = new_address(walker, variable, VARIES);
  /* A goto may bring any value that the variable is given anywhere. */
  binding->is_tracked =
      may_track(variable) && (!walker->frame->has_labels || !variable->is_assigned);
  if (binding->is_tracked) binding->value = unknown_value(walker, variable->type);
  if (is_arithmetic(variable->type)) binding->address.location->as_number = KPAR_WRITTEN;
  map_put(&walker->frame->bindings, variable, binding);
  *APPEND(walker->locals) = binding->address.location;
  if (!walker->frame->function) *APPEND(walker->owned) = binding;
  return binding;
}

/* A section is a pointer to elements of the iteration's own. */
struct binding *bind_private(struct walker *walker, const struct private_variable *own) {
  struct binding *binding = declare(walker, own->variable);
  if (!own->count) return binding;
  struct binding *elements = NEW(struct binding);
  *elements = (struct binding){.variable = own->variable,
                               .address = new_address(walker, own->variable, VARIES)};
  *APPEND(walker->locals) = elements->address.location;
  binding->is_tracked = true;
  binding->value = elements->address;
  store_location(walker->locations, binding->address.location, elements->address.location,
                 own->variable->type);
  if (!walker->frame->function) walker->owned.items[walker->owned.count - 1] = elements;
  return binding;
}

/* Whether it has the same value wherever it is evaluated after the variables in it are set. */
static bool is_lasting(const struct walker *walker, const struct node *value) {
  EACH_NODE (node, value) {
    if (node->kind == NODE_CALL || is_store(node) || node->kind == NODE_LITERAL) return false;
    if (node->kind != NODE_LOAD) continue;
    const struct variable *variable = named_variable(node);
    bool is_outer_index = false;
    for (const struct nest *nest = walker->analysis->nest; nest; nest = nest->outer)
      is_outer_index |= is_index(nest, variable);
    if (!variable || !(keeps_its_value(variable) || is_outer_index)) return false;
  }
  return true;
}

/* An initialiser gives the bounds, and if it lasts also the term. The location stays apart: a
 * launch finds what a pointer points to by itself. */
static void learn_initialiser(struct walker *walker, struct binding *binding) {
  const struct node *initialiser = lasting_value(binding->variable);
  if (!initialiser || !initialiser->type || initialiser->kind == NODE_LIST || walker->on_device)
    return;
  struct value given = value_before(walker->analysis, initialiser);
  if (is_lasting(walker, initialiser)) {
    binding->value = given;
    binding->value.is_alias = is_pointer(initialiser->type);
  } else if (is_integer(initialiser->type)) {
    binding->value.bounds = given.bounds;
  }
}

static void learn_outer_index(struct walker *walker, struct binding *binding) {
  const struct nest *nest = walker->analysis->nest;
  for (nest = nest ? nest->outer : NULL; nest; nest = nest->outer)
    EACH (loop, nest->loops)
      if (loop->index == binding->variable && !loop->pointer)
        binding->value.bounds =
            index_value(walker, loop, NULL, value_before(walker->analysis, loop->first),
                        value_before(walker->analysis, loop->bound))
                .bounds;
}

static struct location *literal_location(struct walker *walker, const struct variable *variable) {
  struct location *location = new_location(walker->locations);
  location->literal = variable->table;
  return location;
}

struct binding *outer_binding(struct walker *walker, struct variable *variable) {
  struct binding *binding = map_get(&walker->outer, variable);
  if (binding) return binding;
  map_put(&walker->outer, variable, binding = NEW(struct binding));
  binding->variable = variable;
  binding->address = new_address(walker, variable, variable->partial ? VARIES : 0);
  if (walker->on_device && is_table(walker->analysis->unit, variable)) {
    binding->address.location->literal = variable->table;
    if (is_pointer(innermost_element(variable->type)))
      store_location(walker->locations, binding->address.location,
                     literal_location(walker, variable), variable->type);
  } else if (!variable->partial) {
    *APPEND(walker->analysis->outer) =
        (struct outer_variable){variable, binding->address.location, 0};
  } else if (is_pointer(variable->type)) {
    binding->is_tracked = true;
    binding->value = binding->at_start = binding->address;
  }
  if (!is_local(variable) || !may_track(variable)) return binding;
  binding->is_tracked = !walker->top.has_labels || !variable->is_assigned;
  binding->value = binding->at_start =
      (struct value){.term = load_term(walker->terms, binding->address, variable->type),
                     .bounds = bounds_of(variable->type)};
  learn_initialiser(walker, binding);
  learn_outer_index(walker, binding);
  binding->at_start = binding->value;
  return binding;
}

struct binding *binding_of(struct walker *walker, struct variable *variable) {
  struct binding *binding = map_get(&walker->frame->bindings, variable);
  if (binding) return binding;
  if (walker->frame->function && is_local(variable)) return declare(walker, variable);
  if (walker->frame->function) set_add2(&walker->outer, variable, &walker->top);
  return outer_binding(walker, variable);
}

void set_value(struct walker *walker, struct binding *binding, struct value value) {
  if (!binding->is_tracked) return;
  *APPEND(walker->changes) = (struct change){binding, binding->value};
  binding->value = value;
  if (binding->merges) add_incoming(binding->merges->atom, value.term, walker->position);
}

void note_in_memory(struct walker *walker, struct value value, const struct type *type) {
  if (is_pointer(type) && value.location) *APPEND(walker->in_memory) = value;
}

/* The index after so many iterations; without a counter, only its bounds. */
struct value index_value(struct walker *walker, const struct loop *loop, const struct atom *counter,
                         struct value first, struct value bound) {
  struct terms *terms = walker->terms;
  struct value index = first;
  const struct type *type = loop->index->type;
  long scale = loop->pointer ? (long)type->element->size : 1;
  if (counter && loop->step && scale)
    index.term = sum_term(terms, first.term, atom_term(terms, counter), loop->step * scale);
  else if (counter)
    index.term = sum_term(terms, first.term,
                          operation_term(terms, (size_t)loop->node, atom_term(terms, counter),
                                         constant_term(terms, 0)),
                          1);
  index.bounds = interval_of_type(type);
  if (counter && goes_round(loop) && loop->bits < 32)
    return integer_operation(walker, OP_NONE, type, index, index);
  if (counter && !loop->pointer && loop->bits == 32 &&
      (loop->is_unsigned && (!loop->step || goes_round(loop))))
    return wrapped_value(walker, index, type);
  if (loop->pointer || loop->may_overrun || loop->relation == UNEQUAL) return index;
  struct interval run =
      loop->step > 0
          ? (struct interval){first.bounds.low, bound.bounds.high - (loop->relation == BELOW)}
          : (struct interval){bound.bounds.low + (loop->relation == ABOVE), first.bounds.high};
  if (run.low <= run.high && holds(index.bounds, run)) index.bounds = run;
  return index;
}
