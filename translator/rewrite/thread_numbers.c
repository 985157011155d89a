/* Memory that a thread finds by its number, or gets from the allocator, and the `omp_` queries in a
 * loop.
 *
 * Thread 0 launches the kernel, so that is the number of all iterations. It may only serve to find
 * a buffer, which they read, accumulate into, or use as working space. */
#include "constructs.h"

#include <string.h>

/* The plain build runs `target` on the host, in one team unless the program asks for more. Returns
 * -1 for any other function. */
static int known_answer(const struct construct *loop, const struct function *function) {
  const struct construct *teams = teams_round(loop);
  bool has_one_team = teams && !clause_of(teams, OMP_NUM_TEAMS);
  if (function->kind != CALL_FOREIGN) return -1;
  if (strcmp(function->name, "omp_get_thread_num") == 0) return 0;
  if (strcmp(function->name, "omp_is_initial_device") == 0) return 1;
  if (has_one_team && strcmp(function->name, "omp_get_team_num") == 0) return 0;
  return has_one_team && strcmp(function->name, "omp_get_num_teams") == 0 ? 1 : -1;
}

bool is_answered(const struct construct *loop, const struct function *function) {
  return known_answer(loop, function) >= 0 || strcmp(function->name, "omp_get_num_threads") == 0;
}

void fold_queries(const struct construct *loop) {
  EACH_NODE (node, loop->statement) {
    if (node->kind != NODE_CALL || !node->function || known_answer(loop, node->function) < 0)
      continue;
    node->is_constant = true;
    node->integer = known_answer(loop, node->function);
  }
}

/* Code that also builds without OpenMP may first set it to 0. */
bool is_thread_number(const struct node *value) {
  if (value->kind != NODE_LOAD) return is_call_of(value, "omp_get_thread_num");
  const struct variable *variable = named_variable(value);
  if (!variable || !is_integer(variable->type) || !is_local(variable)) return false;
  node_list values = stored_values(variable);
  bool is_asked = false;
  EACH (each, values) {
    bool asks = is_call_of(without_casts(*each), "omp_get_thread_num");
    if (!asks && !has_value(*each, 0)) return false;
    is_asked |= asks;
  }
  return is_asked;
}

struct finder {
  struct construct *loop;
  construct_list all;
  struct map asked; /* variables: the finder if their value differs between threads */
};

static bool differs(struct finder *finder, const struct node *value);

static bool is_allocation(const struct node *value) { return allocated_bytes(value).count > 0; }

/* What a `single` or `master` allocates is for all threads. */
static bool runs_in_each_thread(const struct finder *finder, const struct node *code) {
  const struct construct *loop = finder->loop, *region = region_of(loop);
  if (in_range(loop->range, offset_of(code))) return false;
  EACH (each, finder->all)
    if ((is_named(*each, OMP_SINGLE) || is_named(*each, OMP_MASKED)) &&
        in_range((*each)->range, offset_of(code)))
      return false;
  return in_range(region ? region->range : loop->function->range, offset_of(code));
}

static bool variable_differs(struct finder *finder, const struct variable *variable) {
  const struct construct *loop = finder->loop;
  if (!is_scalar(variable->type)) return false;
  if (!set_add(&finder->asked, variable)) return map_get(&finder->asked, variable) == finder;
  node_list values = variable->function == loop->function && region_of(loop)
                         ? stored_values(variable) /* the caller is none of its threads */
                         : values_of(loop->unit, variable);
  bool has_own = variable->is_thread_local || variable->is_thread_private;
  EACH (value, values)
    if (*value && (differs(finder, *value) ||
                   (is_allocation(*value) && (has_own || runs_in_each_thread(finder, *value))))) {
      map_put(&finder->asked, variable, finder);
      return true;
    }
  return false;
}

static bool is_source(struct finder *finder, const struct node *node) {
  return is_call_of(node, "omp_get_thread_num") ||
         (node->kind == NODE_LOAD && named_variable(node) &&
          variable_differs(finder, named_variable(node)));
}

/* A number that is read from a buffer is only data. */
static bool differs(struct finder *finder, const struct node *value) {
  if (is_source(finder, value)) return true;
  if (value->kind == NODE_LOAD && !is_pointer(value->type)) return false;
  EACH_CHILD (part, value)
    if (differs(finder, part)) return true;
  return false;
}

bool depends_on_thread(const struct construct *loop, construct_list all, const struct node *code) {
  return differs(&(struct finder){(struct construct *)loop, all, {0}}, code);
}

/* Working space. */

/* A called function may change a global, and a serial loop may bring later code before this loop.
 */
static bool may_change_unseen(const struct construct *loop, const struct variable *variable) {
  if (variable->type->is_const) return false;
  EACH (mention, variable->mentions)
    if (use_of(*mention)->kind != NODE_LOAD && may_follow(loop, *mention)) return true;
  return !is_local(variable) || variable->is_address_taken;
}

/* Whether the text means the same at the start of each iteration as where it stands. */
static bool can_be_repeated(const struct construct *loop, const struct node *value) {
  EACH_NODE (node, value) {
    if (is_store(node) || node->kind == NODE_CALL) return false;
    if (node->kind != NODE_LOAD || node->is_constant) continue;
    const struct variable *variable = named_variable(node);
    if (!variable || in_range(loop->range, variable->offset)) return false;
    if (!in_range(loop->range, offset_of(value)) && may_change_unseen(loop, variable)) return false;
    EACH_NODE (other, loop->function->body) {
      if (offset_of(other) < offset_of(value) || offset_of(other) >= loop->range.end) continue;
      if (other->kind == NODE_DECLARE && strcmp(other->variable->name, variable->name) == 0)
        return false;
      if (other->kind == NODE_VARIABLE && other->variable == variable &&
          use_of(other)->kind != NODE_LOAD)
        return false;
    }
  }
  return in_range(loop->function->range, offset_of(value));
}

/* The `m` of `base + number * m` or `&base[number * m]`; null for any other form. */
static const struct node *slot_length(const struct node *pointer) {
  pointer = bare(pointer);
  if (pointer->kind == NODE_ADDRESS) pointer = child(pointer, 0);
  if (pointer->kind != NODE_ELEMENT && !is_binary(pointer, OP_ADD)) return NULL;
  const struct node *product = without_casts(child(pointer, 1));
  for (size_t side = 0; side < 2 && is_binary(product, OP_MULTIPLY); side++) {
    const struct node *factor = child(product, side);
    while (factor->kind == NODE_CAST) factor = child(factor, 0);
    if (is_thread_number(factor)) return child(product, !side);
  }
  return NULL;
}

/* The statement that stores the value and changes nothing else, if what is declared just after it
 * reaches the loop. */
static const struct node *statement_before(const struct construct *loop, const struct node *value) {
  const struct node *statement = value->parent->parent;
  if ((statement->kind != NODE_EVALUATE && statement->kind != NODE_DECLARATIONS) ||
      statement->parent->kind != NODE_BLOCK || !is_inside(loop->statement, statement->parent) ||
      statement->range.end > loop->range.begin)
    return NULL;
  EACH_NODE (node, statement)
    if (is_store(node) ? node != value->parent
                       : node->kind == NODE_CALL && !is_allocation(node) &&
                             !is_thread_number(node) && !is_pure(loop->unit, node))
      return NULL;
  return statement;
}

/* A size that might be another by the time of the loop is noted where the value is computed. */
static const char *product_text(struct construct *loop, const struct node *value, node_list factors,
                                size_t scale) {
  struct text product = {0};
  bool is_lasting = true;
  text_add(&product, "%zuUL", scale);
  EACH (factor, factors) {
    is_lasting &= can_be_repeated(loop, *factor);
    text_add(&product, " * (%s)", code_of(loop->unit, *factor));
  }
  if (is_lasting) return product.data;
  const struct node *statement = statement_before(loop, value);
  if (!statement) return NULL;
  const char *name = format("kpar_rw_bytes%zu_%zu", offset_of(value), loop->range.begin);
  edit_after(&loop->plan.edits, statement->range.end,
             format("const unsigned long %s = %s;\n", name, product.data));
  return name;
}

/* The bytes of the buffer that a pointer is set to, as text; null if they are not known. */
static const char *buffer_bytes(const struct finder *finder, const struct node *value) {
  struct construct *loop = finder->loop;
  const struct node *length = slot_length(value), *row = bare(value);
  if (is_array(row->type) && row->kind == NODE_ELEMENT && row->type->size)
    return format("%zuUL", row->type->size);
  node_list factors = allocated_bytes(value);
  if (length) *APPEND(factors) = (struct node *)length;
  EACH (factor, factors)
    if (!is_alike_in_all_threads(loop, finder->all, *factor)) return NULL;
  size_t scale = length ? value->type->element->size : 1;
  return factors.count ? product_text(loop, value, factors, scale) : NULL;
}

static bool is_only_read(node_list mentions) {
  EACH (mention, mentions) {
    const struct node *lvalue = full_lvalue(*mention);
    if (use_of(lvalue)->kind != NODE_LOAD || is_pointer(lvalue->type)) return false;
  }
  return true;
}

/* The outermost pointer that is computed from this one, or from the address of an element. */
static const struct node *derived_pointer(const struct node *mention) {
  const struct node *pointer = use_of(full_lvalue(mention));
  if (!pointer->type || !is_pointer(pointer->type) || pointer->kind == NODE_ASSIGN) return NULL;
  while (pointer->parent->type && is_pointer(pointer->parent->type) && !is_store(pointer->parent) &&
         pointer->parent->kind != NODE_CALL)
    pointer = pointer->parent;
  return pointer;
}

enum { MOST_CALLS = 4 };

/* Whether the memory may get another name, which would not lead to an iteration's copy. */
static bool is_handed_on(const struct variable *buffer, struct range except, int calls) {
  EACH (mention, buffer->mentions) {
    const struct node *pointer = can_run(*mention) ? derived_pointer(*mention) : NULL;
    if (!pointer || in_range(except, offset_of(pointer))) continue;
    const struct node *user = pointer->parent;
    const struct function *callee = user->kind == NODE_CALL ? user->function : NULL;
    if (callee && callee->body) {
      if (calls == MOST_CALLS || pointer->slot > callee->parameters.count ||
          is_handed_on(callee->parameters.items[pointer->slot - 1], except, calls + 1))
        return true;
    } else if (callee ? callee->kind == CALL_EXTERNAL
                      : !is_comparison(user->op) && !is_logical(user->op) && user->op != OP_NOT &&
                            user->kind != NODE_IF && (calls || user->kind != NODE_RETURN)) {
      return true;
    }
  }
  return false;
}

/* By the region, or by a wrapper of the allocator. */
static bool has_other_name(const struct construct *loop, const struct variable *buffer,
                           const struct node *value) {
  const struct node *call = without_casts(value);
  const struct variable *base = base_of_buffer(value);
  if (call->kind == NODE_CALL && call->function)
    EACH_NODE (node, call->function->body)
      if (node->kind == NODE_DECLARE && is_pointer(node->variable->type) &&
          is_handed_on(node->variable, loop->range, 0))
        return true;
  const struct construct *region = region_of(loop);
  return is_handed_on(buffer, loop->range, 0) ||
         (base && mentions_in(base, region ? region->range : loop->function->range).count > 1);
}

static bool may_look_into(const struct node *mention) {
  const struct node *user = user_of(mention);
  return use_of(full_lvalue(mention))->kind != NODE_ASSIGN && !is_call_of(user, "free") &&
         !is_comparison(user->op) && user->op != OP_NOT &&
         !(user->kind == NODE_CALL && user->function && strstr(user->function->name, "memset"));
}

/* Another loop that fills the buffer does not look at what it finds there, if it can move too. */
static bool is_refilled_by_heir(const struct finder *finder, const struct node *mention) {
  EACH (other, finder->all)
    if (shares_loop(*other) && in_range((*other)->range, offset_of(mention)) &&
        !is_only_read(mentions_in(mention->variable, (*other)->range))) {
      if (has_fixed_shares(finder->loop)) set_add(&finder->loop->plan.heirs, *other);
      return true;
    }
  return false;
}

/* Whether code that may run after the loop looks into the buffer. `value` only finds it. */
static bool is_read_later(const struct finder *finder, const struct variable *buffer,
                          const struct node *value) {
  const struct construct *loop = finder->loop;
  node_list mentions = mentions_in(buffer, loop->function->range);
  EACH (mention, mentions)
    if (!in_range(loop->range, offset_of(*mention)) && !(value && is_inside(*mention, value)) &&
        may_follow(loop, *mention) && may_look_into(*mention) &&
        !is_refilled_by_heir(finder, *mention))
      return true;
  return false;
}

/* Whether the buffer comes without values, and only parallel loops put any there. */
static bool starts_empty(const struct finder *finder, const struct variable *buffer) {
  const struct node *call = without_casts(sole_value(buffer));
  if (!is_local(buffer) || !is_allocation(call) || call_kind(call) != CALL_FOREIGN ||
      is_call_of(call, "calloc"))
    return false;
  EACH (mention, buffer->mentions) {
    const struct node *user = user_of(*mention);
    bool is_harmless = !can_run(*mention) || use_of(*mention)->kind == NODE_ASSIGN ||
                       is_call_of(user, "free") || is_comparison(user->op) || user->op == OP_NOT;
    EACH (other, finder->all)
      is_harmless |= shares_loop(*other) && in_range((*other)->range, offset_of(*mention));
    if (!is_harmless) return false;
  }
  return true;
}

/* How much of it an iteration fills may depend on its data, as with a list of neighbours. What it
 * reads must be what it has stored, since nothing else is there. */
static bool is_refilled(const struct finder *finder, const struct variable *buffer) {
  const struct construct *loop = finder->loop;
  return is_pointer(buffer->type) && starts_empty(finder, buffer) &&
         !counts_on_neighbours(loop, buffer, 1) && !follows_index(loop, buffer, 1) &&
         !reads_given_part(loop, buffer, 1);
}

/* Other functions may reach a buffer too, so the loop must also need all that it puts there. */
static bool is_scratch(const struct finder *finder, const struct variable *buffer) {
  size_t pointers = is_pointer(buffer->type);
  return (is_working_space(finder->loop, buffer, pointers) || is_refilled(finder, buffer)) &&
         !(has_fixed_shares(finder->loop) && reads_given_part(finder->loop, buffer, pointers)) &&
         reads_all_it_stores(finder->loop, buffer, pointers) &&
         !is_read_later(finder, buffer, NULL);
}

/* A copy starts with the buffer's values, since the iterations may read some that they never set.
 */
static const char *copy_of_buffer(const char *name, const char *element, const char *bytes,
                                  const char *buffer) {
  return format("%s kpar_rw_space_%s[(%s) / sizeof(%s) + 1] __attribute__((__aligned__(16)));\n"
                "__builtin_memcpy(kpar_rw_space_%s, %s, %s);\n",
                element, name, bytes, element, name, buffer, bytes);
}

/* Otherwise the pointer may have no value where the loop does not use it. */
static bool is_always_before(const struct construct *loop, const struct node *value) {
  const struct node *statement = value;
  while (statement->type || statement->kind == NODE_DECLARE) statement = statement->parent;
  return statement->range.end <= loop->range.begin && statement->parent->kind == NODE_BLOCK &&
         is_inside(loop->statement, statement->parent);
}

/* A device could hold few such copies, and each iteration would have to fill one. */
enum { MOST_BUFFER_BYTES = 4 << 20 };

static bool plan_pointed_space(const struct finder *finder, const struct variable *pointer) {
  struct construct *loop = finder->loop;
  const struct node *value = sole_value(pointer);
  const char *name = pointer->name, *bytes = value ? buffer_bytes(finder, value) : NULL;
  bool is_inside_loop = in_range(loop->range, pointer->offset);
  if (!bytes || !pointer->type->element->size || holds_pointers(pointer->type->element) ||
      (is_inside_loop ? value != pointer->initialiser
                      : !is_always_before(loop, value) || has_other_name(loop, pointer, value)))
    return false;
  const struct variable *base = is_inside_loop ? base_of_buffer(value) : pointer;
  if (!base || (is_inside_loop && mentions_in(base, loop->range).count > 1) ||
      !is_scratch(finder, base) ||
      (base_of_buffer(value) && is_read_later(finder, base_of_buffer(value), value)))
    return false;
  text_add(&loop->plan.too_large, " || %s > %d", bytes, MOST_BUFFER_BYTES);
  const char *element = format("__typeof__(*%s)", name);
  if (is_inside_loop) {
    const struct node *declaration = value->parent->parent;
    if (declaration->children.count > 1 || declaration->parent->kind != NODE_BLOCK ||
        pointer->type->is_const)
      return false;
    edit_after(&loop->plan.edits, declaration->range.end,
               format("%s%s = kpar_rw_space_%s;\n", copy_of_buffer(name, element, bytes, name),
                      name, name));
    return true;
  }
  text_add(&loop->plan.outside, "const __auto_type kpar_rw_own_%s = %s;\n", name, name);
  text_add(&loop->plan.inside, "%s__typeof__(%s) %s = kpar_rw_space_%s;\n",
           copy_of_buffer(name, element, bytes, format("kpar_rw_own_%s", name)), name, name, name);
  return true;
}

/* `work[number][k]`: each iteration gets a `work` of one row. */
static bool plan_row_space(const struct finder *finder, const struct variable *rows) {
  struct construct *loop = finder->loop;
  node_list mentions = mentions_in(rows, loop->range);
  const struct type *row = rows->type->element;
  if (!row || !row->size || holds_pointers(row)) return false;
  EACH (mention, mentions) {
    const struct node *element = user_of(*mention), *number = child(element, 1);
    while (is_kind(number, NODE_CAST)) number = child(number, 0);
    if (element->kind != NODE_ELEMENT || !number || !is_thread_number(number)) return false;
  }
  if (!is_scratch(finder, rows)) return false;
  const char *name = rows->name;
  text_add(&loop->plan.outside, "const __auto_type kpar_rw_own_%s = &%s[0];\n", name, name);
  text_add(&loop->plan.inside,
           "__typeof__(%s[0]) %s[1];\n__builtin_memcpy(%s, kpar_rw_own_%s, sizeof %s);\n", name,
           name, name, name, name);
  return true;
}

/* Buffers. */

static bool plan_buffer(struct finder *finder, const struct variable *root) {
  struct construct *loop = finder->loop;
  if (!root) return false;
  node_list mentions = mentions_in(root, loop->range);
  loop->plan.has_thread_data = true;
  if (!set_add(&loop->plan.settled, root)) return true;
  if (is_only_read(mentions)) return !has_fixed_shares(loop);
  if (plan_partial_result(loop, root, finder->all)) return true;
  return is_pointer(root->type) && variable_differs(finder, root) ? plan_pointed_space(finder, root)
                                                                  : plan_row_space(finder, root);
}

static bool is_arithmetic_step(const struct node *node) {
  return node->kind == NODE_CAST || node->kind == NODE_ADDRESS || node->kind == NODE_DECAY ||
         node->kind == NODE_MEMBER || node->kind == NODE_ELEMENT ||
         (node->kind == NODE_LOAD && is_pointer(node->type)) ||
         (node->kind == NODE_BINARY && (is_additive(node->op) || node->op == OP_MULTIPLY));
}

/* The value either goes into a variable, whose own uses are then looked at, or into an address. */
static bool plan_use(struct finder *finder, const struct node *source) {
  const struct node *element = NULL, *node = source;
  for (; is_arithmetic_step(node->parent); node = node->parent)
    if (!element && node->parent->kind == NODE_ELEMENT) element = node->parent;
  const struct node *user = node->parent;
  const struct variable *holder = user->kind == NODE_DECLARE ? user->variable
                                  : user->kind == NODE_ASSIGN && node->slot
                                      ? named_variable(child(user, 0))
                                      : NULL;
  if (holder) return is_scalar(holder->type) && is_local(holder);
  if (is_pointer(source->type)) return plan_buffer(finder, named_variable(source));
  return element && plan_buffer(finder, root_of(element));
}

/* The launching thread knows it, if it is one of a team. */
static void plan_team_size(struct construct *loop, const struct node *call, bool is_first) {
  if (!is_worksharing(loop))
    obstruct(loop, offset_of(call), "it asks for the number of its threads");
  if (is_first) text_add(&loop->plan.outside, "const int kpar_rw_team = omp_get_num_threads();\n");
  edit_replace(&loop->plan.edits, call->range, "kpar_rw_team");
}

void plan_thread_numbers(struct construct *loop, construct_list all) {
  struct finder finder = {.loop = loop, .all = all};
  size_t sizes = 0;
  EACH_NODE (node, loop->statement) {
    if (is_call_of(node, "omp_get_num_threads")) plan_team_size(loop, node, !sizes++);
    if (!is_source(&finder, node)) {
      if (node->kind == NODE_CALL && node->is_constant && call_kind(node) == CALL_FOREIGN)
        edit_replace(&loop->plan.edits, node->range, format("%d", (int)node->integer));
      continue;
    }
    if (is_openacc(loop) && node->kind != NODE_CALL) continue;
    if (node->kind == NODE_LOAD) set_add(&loop->plan.accounted, named_variable(node));
    if (is_openacc(loop) || !plan_use(&finder, node))
      obstruct(loop, offset_of(node),
               "'%s' differs between threads, and serves for more than a sum or working space",
               code_of(loop->unit, node));
    if (is_thread_number(node)) edit_replace(&loop->plan.edits, node->range, "0");
  }
}
