/* Copies code for the device.
 *
 * The copy has no dead code, and no directives but those of atomics. In a kernel's, each variable
 * from outside is an argument, each private one a new local, and each target a partial result. An
 * inner loop that threads share becomes: its bounds, its targets' values, the loop, and their
 * results. */
#include "passes.h"

#include <string.h>

struct outliner {
  struct unit *unit;
  struct kernel *kernel; /* null in a function */
  struct captures *captures;
  const struct function *function;
  struct device_code *code;
  const struct nest *nest; /* the innermost that is not serial */
  struct map renamed;      /* by variable: the copy's own, or itself if the copy declares it */
  struct map merges;       /* by update: its target */
  struct map watched;      /* by operand: the flag that a NaN sets */
  bool in_scan;
};

static struct node *copy(struct outliner *outliner, const struct node *node);

static struct node *block_at(struct range range) { return new_node(NODE_BLOCK, NULL, range); }

static struct node *use(struct variable *variable, struct range range) {
  return load_of(name_of(variable, range));
}

static struct variable *loop_variable(const struct loop *loop, const char *part,
                                      const struct type *type) {
  return generated_variable(format("kpar_l%u_%s", loop->id, part), type->plain);
}

/* Lvalues. */

/* Of the innermost loop that has its own partial result of the mention. */
static struct variable *partial_for(const struct outliner *outliner, const struct node *mention) {
  for (const struct nest *nest = outliner->nest; nest; nest = nest->outer) {
    struct variable *partial = map_get(&nest->partials, mention);
    const struct target *target = partial ? partial->partial : NULL;
    if (target && !target->inherited && (!nest->outer || target->holding == HELD_IN_REGISTERS))
      return partial;
  }
  return NULL;
}

static bool is_renamed(const struct outliner *outliner, const struct node *lvalue) {
  return map_get(&outliner->renamed, root_of(lvalue)) != NULL;
}

static struct node *replace_lvalue(struct outliner *outliner, const struct node *lvalue) {
  struct variable *variable = partial_for(outliner, lvalue);
  if (!variable && lvalue->kind == NODE_VARIABLE)
    variable = map_get(&outliner->renamed, lvalue->variable);
  if (variable) {
    struct node *name = name_of(variable, lvalue->range);
    name->gpu_problem = lvalue->gpu_problem;
    return name;
  }
  return outliner->captures && !is_renamed(outliner, lvalue) ? capture(outliner->captures, lvalue)
                                                             : NULL;
}

/* Private variables. */

static struct node *bytes_of(struct outliner *outliner, const struct type *type,
                             struct range range) {
  const struct type *size_type = outliner->unit->types.size_type;
  if (!type->extent) return NULL;
  struct node *extent = use(type->extent, range);
  return binary(OP_MULTIPLY, size_type, wrap(NODE_CAST, size_type, copy(outliner, extent)),
                integer_constant(size_type, fixed_element(type)->size, range));
}

static struct variable *rename_variable(struct outliner *outliner,
                                        const struct variable *original) {
  struct variable *own = new_variable(original->name, original->type, original->offset);
  own->is_hidden = false;
  own->is_assigned = true;
  own->is_address_taken = original->is_address_taken;
  map_put(&outliner->renamed, original, own);
  return own;
}

static struct variable *pass_original(struct kernel *kernel, const struct private_variable *own) {
  const char *name = own->variable->name;
  const struct type *type =
      innermost_element(own->count ? own->variable->type->element : own->variable->type);
  return add_argument(kernel,
                      (struct argument){.text = name,
                                        .kind = KPAR_ARGUMENT_OBJECT,
                                        .variable = generated_variable(
                                            format("kpar_last%zu", kernel->arguments.count), type),
                                        .type = type,
                                        .passed = true,
                                        .host = format("%s%s", own->count ? "" : "&", name),
                                        .bytes = own->count ? NULL : format("sizeof %s", name),
                                        .is_original = true});
}

/* The host evaluates the kernel's own clauses. */
static void declare_private(struct outliner *outliner, const struct private_variable *own,
                            bool by_host, struct node *block) {
  const struct type *size_type = outliner->unit->types.size_type, *type = own->variable->type;
  struct node *bytes = bytes_of(outliner, type, block->range);
  struct section *section = own->count ? NEW(struct section) : NULL;
  if (section) {
    section->host_count = by_host ? own->count_text : NULL;
    if (own->first)
      section->first = by_host ? pass_number(outliner->kernel, "first", own->first_text)
                               : copy(outliner, own->first);
    if (!by_host)
      bytes = binary(OP_MULTIPLY, size_type, wrap(NODE_CAST, size_type, copy(outliner, own->count)),
                     integer_constant(size_type, type->element->size, block->range));
  }
  struct variable *variable = rename_variable(outliner, own->variable);
  if (own->keeps_last)
    map_put(&outliner->code->originals, variable, pass_original(outliner->kernel, own));
  if (section) map_put(&outliner->code->sections, variable, section);
  set_child(add_child(block, declaration(variable, NULL, block->range)), 1, bytes);
}

struct renaming {
  const struct variable *variable;
  void *before;
};
typedef LIST(struct renaming) renaming_list;

static void save(const struct outliner *outliner, renaming_list *saved,
                 const struct variable *variable) {
  *APPEND(*saved) = (struct renaming){variable, map_get(&outliner->renamed, variable)};
}

static void restore(struct outliner *outliner, renaming_list saved) {
  for (size_t i = saved.count; i-- > 0;)
    map_put(&outliner->renamed, saved.items[i].variable, saved.items[i].before);
}

/* A variable of a team's body is not, for the threads of an inner loop. */
static bool is_threads_own(const struct outliner *outliner, const struct variable *variable) {
  return map_get(&outliner->renamed, variable) &&
         (!outliner->nest || !outliner->nest->outer || owns(outliner->nest, variable));
}

/* A parallel loop that one thread runs as it is written. */
static struct node *copy_serial_loop(struct outliner *outliner, const struct node *node) {
  struct node *block = block_at(node->range);
  private_list privates = named_privates(node->pragma);
  renaming_list saved = {0};
  bool in_scan = outliner->in_scan;
  EACH (own, privates) {
    if (!own->variable || (!own->count && is_threads_own(outliner, own->variable))) continue;
    save(outliner, &saved, own->variable);
    declare_private(outliner, own, false, block);
  }
  outliner->in_scan &= pragma_kind(node->pragma) != DIRECTIVE_SCAN;
  add_child(block, copy(outliner, child(node, 0)));
  outliner->in_scan = in_scan;
  restore(outliner, saved);
  return block;
}

/* Nests. */

static struct variable *flag_of(const struct nest *nest, const struct target *target) {
  EACH (flag, nest->targets)
    if (flag->is_nan_flag && strcmp(flag->name, format("%s_nan", target->name)) == 0)
      return flag->partial;
  return NULL;
}

static void note_updates(struct outliner *outliner, const struct nest *nest) {
  EACH_TARGET (target, nest) {
    node_list sources = target->inherited ? (node_list){0} : nan_sources(target);
    EACH (source, sources)
      if (in_range(nest->range, offset_of(*source)))
        map_put(&outliner->watched, *source, flag_of(nest, target));
    if (target->holding == HELD_BY_ATOMICS && !target->inherited && !nest->in_order)
      EACH (update, target->updates) map_put(&outliner->merges, (*update)->node, target);
  }
}

static struct node *index_node(struct outliner *outliner, const struct loop *loop,
                               struct variable *first, bool is_last) {
  const struct type *type = loop->index->type;
  struct node *index = wrap(NODE_INDEX, type->plain, use(first, loop->node->range));
  index->loop = loop;
  index->is_postfix = is_last;
  if (loop->pointer && type->element->extent)
    set_child(index, SCALE, copy(outliner, use(type->element->extent, index->range)));
  return index;
}

/* `firsts` are the variables that hold the loops' first values. */
static struct node *copy_iteration(struct outliner *outliner, struct nest *nest,
                                   struct variable **firsts) {
  struct outliner outer = *outliner;
  struct node *block = block_at((struct range){nest->offset, nest->range.end});
  struct node *parallel = wrap(NODE_PARALLEL, NULL, block);
  renaming_list saved = {0};
  outliner->nest = parallel->nest = nest;
  outliner->in_scan = is_scan(nest);
  note_updates(outliner, nest);
  EACH (loop, nest->loops) {
    struct node *value = index_node(outliner, loop, firsts[loop - nest->loops.items], false);
    save(outliner, &saved, loop->index);
    add_child(block, declaration(rename_variable(outliner, loop->index), value, block->range));
  }
  EACH (own, nest->privates) {
    save(outliner, &saved, own->variable);
    declare_private(outliner, own, !nest->outer, block);
  }
  add_child(block, copy(outliner, nest->body));
  restore(outliner, saved);
  outliner->nest = outer.nest;
  outliner->in_scan = outer.in_scan;
  return parallel;
}

static struct node *call_memcpy(struct outliner *outliner, struct node *to, struct node *from,
                                size_t bytes) {
  static struct function function = {.name = "memcpy", .kind = CALL_LIBRARY};
  struct node *call = new_node(NODE_CALL, pointer_to(outliner->unit->types.void_type), to->range);
  function.library = library_find("memcpy");
  call->function = &function;
  set_child(call, 1, to);
  add_child(call, from);
  add_child(call, integer_constant(outliner->unit->types.size_type, bytes, to->range));
  return wrap(NODE_EVALUATE, NULL, call);
}

static struct node *only_if(struct node *condition, struct node *statement) {
  struct node *branch = wrap(NODE_IF, NULL, condition);
  add_child(branch, statement);
  return branch;
}

static struct node *move_elements(struct outliner *outliner, const struct target *target,
                                  struct node *place, struct node *total, bool out) {
  const struct type *pointer = pointer_to(place->type->element);
  place = is_array(place->type) ? wrap(NODE_DECAY, pointer, place) : load_of(place);
  if (target->first) place = binary(OP_ADD, pointer, place, copy(outliner, target->first));
  total = wrap(NODE_ADDRESS, pointer_to(total->type), total);
  return call_memcpy(outliner, out ? place : total, out ? total : place,
                     target->elements * target->element->size);
}

/* Moves the value of an inner loop's target into, or out of, the variable that the loop joins into.
 * A loop that never updates its target may reach it through a null pointer. */
static struct node *move_total(struct outliner *outliner, const struct target *target,
                               struct variable *variable, bool out) {
  const struct node *mention = target->mentions.items[0];
  struct node *place = copy(outliner, mention), *total = name_of(variable, mention->range);
  struct node *move = target->is_array ? move_elements(outliner, target, place, total, out)
                      : out            ? assignment(place, load_of(total))
                                       : assignment(total, load_of(place));
  node_list pointers =
      partial_for(outliner, mention) ? (node_list){0} : pointers_on_way(target, mention);
  for (size_t i = pointers.count; i-- > 0;) {
    struct node *pointer = copy(outliner, pointers.items[i]);
    move = only_if(pointer->is_lvalue ? load_of(pointer) : pointer, move);
  }
  return move;
}

static struct node *move_nan_flag(const struct nest *nest, const struct target *target) {
  struct range range = {nest->offset, nest->offset};
  const struct nest *outer = nest->outer;
  while (!flag_of(outer, target->continues)) outer = outer->outer;
  struct variable *flag = flag_of(outer, target->continues);
  struct node *update = wrap(NODE_UPDATE, flag->type, name_of(flag, range));
  update->op = OP_OR;
  update->computed_as = flag->type;
  add_child(update, use(flag_of(nest, target)->partial->total, range));
  return wrap(NODE_EVALUATE, NULL, update);
}

static struct variable *hold(struct node *block, const char *name, const struct type *type,
                             struct node *value) {
  return add_child(block, declaration(generated_variable(name, type), value, block->range))
      ->variable;
}

static void prepare_inner_target(struct outliner *outliner, struct target *target,
                                 struct node *block) {
  const struct type *type =
      target->is_array ? array_of(target->element, target->elements) : target->element->plain;
  target->total =
      hold(block, format("%s_total", target->name), type, new_node(NODE_LIST, type, block->range));
  if (target->is_nan_flag) return;
  add_child(block, move_total(outliner, target, target->total, false));
  if (target->identity)
    target->device_identity = hold(block, format("%s_identity", target->name),
                                   target->element->plain, copy(outliner, target->identity));
  if (!target->first) return;
  const struct type *long_type = outliner->unit->types.long_type;
  struct node *row = integer_constant(
      long_type, target->lvalue->type->element->size / target->element->size, block->range);
  target->device_first =
      hold(block, format("%s_first", target->name), long_type,
           binary(OP_MULTIPLY, long_type, wrap(NODE_CAST, long_type, copy(outliner, target->first)),
                  row));
}

/* As the host sees the step: before it is converted to the index's type. */
static const struct node *unconverted(const struct node *value) {
  return value && value->kind == NODE_CAST && value->is_implicit ? child(value, 0) : value;
}

static struct node *copy_inner_loop(struct outliner *outliner, struct nest *nest) {
  struct node *block = block_at((struct range){nest->offset, nest->range.end});
  struct node *bounds = add_child(block, new_node(NODE_BOUNDS, NULL, nest->range));
  struct variable *firsts[KPAR_MAX_COLLAPSE];
  bounds->nest = nest;
  EACH (loop, nest->loops) {
    struct variable *first = firsts[loop - nest->loops.items] =
        loop_variable(loop, "first", loop->index->type);
    add_child(bounds, declaration(first, copy(outliner, loop->first), loop->first->range));
    add_child(bounds, copy(outliner, loop->bound));
    add_child(bounds, copy(outliner, unconverted(loop->step_size)));
    if (loop->may_overrun) outliner->code->flags |= KPAR_MAY_FAIL;
  }
  EACH (target, nest->targets)
    if (in_partial(target)) prepare_inner_target(outliner, target, block);
  add_child(block, copy_iteration(outliner, nest, firsts));
  EACH_TARGET (target, nest) {
    if (in_partial(target)) add_child(block, move_total(outliner, target, target->total, true));
    if (target->continues && restarts_at_nan(target)) add_child(block, move_nan_flag(nest, target));
  }
  /* An index that was declared before its loop ends with its serial value. */
  EACH (loop, nest->loops) {
    if (!loop->outlives) continue;
    struct node *index = copy(outliner, child(expression_of(child(loop->node, LOOP_START)), 0));
    struct node *reached = new_node(NODE_INDEX, outliner->unit->types.bool_type, index->range);
    reached->loop = loop;
    add_child(block, only_if(reached, assignment(index, index_node(outliner, loop,
                                                                   firsts[loop - nest->loops.items],
                                                                   true))));
  }
  outliner->kernel->exchange_bytes = larger(outliner->kernel->exchange_bytes, partial_bytes(nest));
  return block;
}

/* Statements and expressions. */

static struct node *copy_directive(struct outliner *outliner, const struct node *node) {
  struct nest *nest = outliner->kernel ? node->pragma->nest : NULL;
  enum directive_kind kind = pragma_kind(node->pragma);
  if (nest && !nest->serial) return copy_inner_loop(outliner, nest);
  if (is_parallel(kind)) return copy_serial_loop(outliner, node);
  if (kind == DIRECTIVE_BARRIER && outliner->nest && outliner->nest->grouped)
    return new_node(NODE_BARRIER, NULL, node->range);
  struct node *statement = copy(outliner, child(node, 0));
  if (kind == DIRECTIVE_FINAL && outliner->in_scan) return wrap(NODE_FINAL, NULL, statement);
  if (kind != DIRECTIVE_ATOMIC) return statement;
  struct node *atomic = wrap(NODE_ATOMICALLY, NULL, statement);
  return match_atomic(statement) ? atomic : statement;
}

/* A branch whose condition is constant. */
static struct node *copy_chosen(struct outliner *outliner, const struct node *node) {
  struct node *chosen = copy(outliner, live_child(node, 1) ? child(node, 1) : live_child(node, 2));
  if (node->kind == NODE_IF) return chosen ? wrap(NODE_BLOCK, NULL, chosen) : block_at(node->range);
  if (node->kind == NODE_CHOICE) return wrap(NODE_CAST, node->type, chosen);
  if (!chosen) return integer_constant(node->type, node->op == OP_EITHER, node->range);
  return wrap(NODE_CAST, node->type, wrap(NODE_CAST, outliner->unit->types.bool_type, chosen));
}

static struct node *copy_parts(struct outliner *outliner, const struct node *node) {
  struct node *result = copy_node(node);
  if (node->kind == NODE_DECLARE && is_local(node->variable))
    map_put(&outliner->renamed, node->variable, node->variable);
  if (is_loop(node)) result->hints = map_get(&outliner->unit->hints, node);
  EACH_CHILD (part, node) set_child(result, part->slot, copy(outliner, part));
  if (node->kind == NODE_DECLARE && !child(node, 0) && is_local(node->variable) &&
      outliner->function->semantics->zeroes_locals)
    set_child(result, 0, new_node(NODE_LIST, node->variable->type, node->range));
  return result;
}

/* `*&x`, as in a macro's `(&x)->m`. Its address would keep x out of a team's registers. */
static bool is_round_trip(const struct node *node) {
  return node->kind == NODE_ELEMENT && !child(node, 1) && child(node, 0)->kind == NODE_ADDRESS &&
         is_record(node->type);
}

static struct node *copy_plain(struct outliner *outliner, const struct node *node) {
  struct node *replaced = node->is_lvalue ? replace_lvalue(outliner, node) : NULL;
  if (replaced) return replaced;
  if (is_round_trip(node)) return copy(outliner, child(child(node, 0), 0));
  if (node->kind == NODE_DIRECTIVE) return copy_directive(outliner, node);
  if ((node->kind == NODE_IF || node->kind == NODE_CHOICE ||
       (node->kind == NODE_BINARY && is_logical(node->op))) &&
      !live_child(node, 0))
    return copy_chosen(outliner, node);
  if (is_loop(node) && !live_child(node, LOOP_BODY)) {
    struct node *block = block_at(node->range);
    if (child(node, LOOP_START)) add_child(block, copy(outliner, child(node, LOOP_START)));
    return block;
  }
  if (node->kind != NODE_LOAD || !node->is_constant) return copy_parts(outliner, node);
  replaced = copy_node(node);
  replaced->kind = NODE_CONSTANT;
  replaced->gpu_problem = child(node, 0)->gpu_problem;
  return replaced;
}

static struct node *copy(struct outliner *outliner, const struct node *node) {
  if (!node) return NULL;
  struct node *result = copy_plain(outliner, node);
  const struct node *source = node->kind == NODE_LOAD ? child(node, 0) : node;
  struct variable *flag = node->is_lvalue ? NULL : map_get(&outliner->watched, source);
  const struct target *target = map_get(&outliner->merges, node);
  if (flag) (result = wrap(NODE_NOTE_NAN, result->type, result))->variable = flag;
  if (target)
    (result = wrap(NODE_MERGE, node->type ? outliner->unit->types.void_type : NULL, result))
        ->target = target;
  return result;
}

static void outline_function(struct unit *unit, struct function *function) {
  if (function->device) return;
  struct outliner outliner = {
      .unit = unit, .function = function, .code = function->device = NEW(struct device_code)};
  EACH (parameter, function->parameters) map_put(&outliner.renamed, *parameter, *parameter);
  function->device->body = copy(&outliner, function->body);
  *APPEND(unit->device_functions) = function;
}

static void outline_kernel(struct unit *unit, struct kernel *kernel) {
  struct nest *nest = kernel->nest;
  struct outliner outliner = {.unit = unit,
                              .kernel = kernel,
                              .function = nest->function,
                              .captures = start_captures(kernel),
                              .code = &kernel->code};
  struct variable *firsts[KPAR_MAX_COLLAPSE];
  EACH (loop, nest->loops) {
    struct argument first = {
        .text = loop->index->name, .type = loop->index->type->plain, .passed = true};
    first.variable = loop_variable(loop, "first", first.type);
    first.host = first.variable->name;
    firsts[loop - nest->loops.items] = add_argument(kernel, first);
    if (loop->step) continue;
    struct argument step = {.text = "the step", .type = unit->types.long_type, .passed = true};
    step.variable = loop_variable(loop, "step", step.type);
    step.host = step.variable->name;
    add_argument(kernel, step);
  }
  pass_targets(kernel);
  kernel->code.body = copy_iteration(&outliner, nest, firsts);
  kernel->analysis = analyse_kernel(unit, kernel);
  if (kernel->symbol)
    EACH (function, nest->callees.visible) outline_function(unit, *function);
}

void outline_kernels(struct unit *unit) {
  EACH (kernel, unit->kernels) outline_kernel(unit, *kernel);
  EACH (exported, unit->exported) {
    outline_function(unit, exported->function);
    EACH (function, exported->callees.visible) outline_function(unit, *function);
  }
}
