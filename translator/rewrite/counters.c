/* Counters and pointers that a loop advances beside its index.
 *
 * One that moves by the same amount in every iteration is computed from the index. One that moves
 * only at times, as in `if (c) kept[count++] = x`, becomes a scan. */
#include "forms.h"

/* `for (i = 0, p = a; i < n; i++, p += 2)` */

static void add_parts(node_list *parts, const struct node *expression) {
  if (is_binary(expression, OP_COMMA))
    EACH_CHILD (part, expression) add_parts(parts, part);
  else
    *APPEND(*parts) = (struct node *)expression;
}

static bool is_compared(const struct node *condition, const struct variable *variable) {
  condition = bare(condition);
  return variable && is_kind(condition, NODE_BINARY) &&
         (named_variable(child(condition, 0)) == variable ||
          named_variable(child(condition, 1)) == variable);
}

/* The start goes before the directive, and the other steps to the end of the body. */
bool split_header(const struct form *form) {
  const struct unit *unit = form->unit;
  const struct node *loop = governed(form->pragma), *own = NULL;
  const struct node *start = child(loop, LOOP_START), *step = child(loop, LOOP_STEP);
  if (loop->kind != NODE_FOR || !start || !is_binary(expression_of(step), OP_COMMA) ||
      has_crossing_jump(child(loop, LOOP_BODY)))
    return false;
  node_list parts = {0};
  struct text others = {0};
  add_parts(&parts, expression_of(step));
  EACH (part, parts) {
    const struct variable *variable =
        *part && is_store(*part) ? named_variable(child(*part, 0)) : NULL;
    if (!variable || (own && mentions_in(child(own, 0)->variable, (*part)->range).count))
      return false;
    if (!own && is_compared(child(loop, LOOP_CONDITION), variable))
      own = *part;
    else
      text_add(&others, "%s;\n", code_of(unit, *part));
  }
  if (!own) return false;
  const char *index = child(own, 0)->variable->name;
  surround(form,
           format("%s;\nconst __auto_type kpar_rw_initial = %s;\n%s", code_of(unit, start), index,
                  directive_as(form, "parallel_for", NULL)),
           "");
  edit_replace(form->edits, (struct range){offset_of(loop), loop->header_end},
               format("for (%s = kpar_rw_initial; %s; %s) {\n", index,
                      code_of(unit, child(loop, LOOP_CONDITION)), code_of(unit, own)));
  edit_after(form->edits, loop->range.end, format("%s}\n", text_string(&others)));
  return true;
}

/* Counters. */

typedef LIST(const struct update *) update_list;

/* Its updates, if the loop only adds to it and also uses its value. */
static update_list advances_of(const struct nest *nest, const struct variable *variable) {
  const struct type *type = variable->type;
  node_list mentions = mentions_in(variable, nest->range);
  update_list none = {0}, updates = {0};
  bool is_used = false;
  if (owns(nest, variable) || variable->is_in_clause || type->is_volatile || type->is_atomic ||
      !(type->kind == TYPE_INTEGER || (is_object_pointer(type) && type->element->size)) ||
      is_address_kept(nest->unit, variable, false) ||
      (variable->is_static && (nest->callees.visible.count || calls_unseen(&nest->callees))))
    return none;
  EACH (mention, mentions) {
    const struct node *use = use_of(*mention);
    if (!in_range(nest->body->range, offset_of(*mention))) return none;
    is_used |= !update_of(*mention);
    if (use->kind == NODE_LOAD) continue;
    const struct update *update = is_store(use) ? match_update(use) : NULL;
    if (!update || !has_op(update, REDUCE_ADD) || update->operands.count > 1 ||
        (update->operands.count && !is_integer(bare(update->operands.items[0])->type)))
      return none;
    for (const struct node *outer = use; outer != nest->body->parent; outer = outer->parent)
      if (outer->kind == NODE_DIRECTIVE) return none;
    *APPEND(updates) = update;
  }
  return is_used ? updates : none;
}

static const char *amount_of(const struct unit *unit, const struct update *update) {
  if (update->operands.count && is_integer_constant(update->operands.items[0]))
    return format("%s(%ldL)", update->subtracts ? "-" : "",
                  (long)update->operands.items[0]->integer);
  return format("%s(long)(%s)", update->subtracts ? "-" : "",
                update->operands.count ? code_of(unit, update->operands.items[0]) : "1");
}

static bool always_runs_part(const struct node *part) {
  const struct node *node = part->parent;
  if (node->kind == NODE_IF || node->kind == NODE_CHOICE || node->kind == NODE_SWITCH ||
      (node->kind == NODE_BINARY && is_logical(node->op)))
    return !part->slot;
  return !is_loop(node) && node->kind != NODE_OTHER;
}

/* The trips of an inner loop, if they are the same whenever it is reached. */
static const char *fixed_trips(const struct nest *nest, const struct node *node) {
  struct loop loop;
  const struct node *body = child(node, LOOP_BODY);
  if (!read_loop(node, &loop, NULL) || has_crossing_jump(body) ||
      is_changed_in(loop.index, body->range) || loop.index->is_address_taken ||
      !is_fixed_in(nest, loop.first) || !is_fixed_in(nest, loop.bound))
    return NULL;
  return trips_text(nest->unit, &loop);
}

/* It is computed before the loop, even if that is empty. */
static bool may_trap(const struct node *value) {
  EACH_NODE (node, value)
    if ((is_binary(node, OP_DIVIDE) || is_binary(node, OP_REMAINDER)) &&
        !child(node, 1)->is_constant)
      return true;
  return false;
}

/* How far one iteration moves it; null if that varies. */
static const char *stride_of(const struct nest *nest, update_list updates) {
  struct text sum = {0};
  EACH (update, updates) {
    const struct node *operand = (*update)->operands.count ? (*update)->operands.items[0] : NULL;
    if (!is_integer_constant(operand) && (!is_fixed_in(nest, operand) || may_trap(operand)))
      return NULL;
    text_add(&sum, " + %s", amount_of(nest->unit, *update));
    for (const struct node *node = (*update)->node; node != nest->body; node = node->parent) {
      if (always_runs_part(node)) continue;
      bool is_body = node->parent->kind == NODE_FOR && node->slot == LOOP_BODY;
      const char *trips = is_body ? fixed_trips(nest, node->parent) : NULL;
      if (!trips || may_trap(child(node->parent, LOOP_CONDITION))) return NULL;
      text_add(&sum, " * %s", trips);
    }
  }
  return sum.data;
}

/* Declares kpar_rw_total, and gives the number of an iteration in its own terms. */
static const char *iteration_number(const struct nest *nest, struct text *before) {
  const char *number = "0", *total = "1";
  EACH (loop, nest->loops) {
    const char *trips = trips_text(nest->unit, loop);
    if (!trips || !is_pure(nest->unit, loop->first) || !is_pure(nest->unit, loop->bound))
      return NULL;
    size_t n = (size_t)(loop - nest->loops.items);
    text_add(
        before, "const long kpar_rw_count%zu = %s ? %s : 0, kpar_rw_from%zu = %s ? (%s)(%s) : 0;\n",
        n, total, trips, n, total, host_name(loop->index->type), code_of(nest->unit, loop->first));
    number = format("(%s * kpar_rw_count%zu + ((long)%s - kpar_rw_from%zu) / %ld)", number, n,
                    loop->index->name, n, loop->step);
    total = format("%s * kpar_rw_count%zu", total, n);
  }
  text_add(before, "const long kpar_rw_total = %s;\n", total);
  return number;
}

bool rewrite_counters(const struct form *form) {
  const struct nest *nest = form->nest;
  struct text before = {0}, inside = {0}, after = {0};
  const char *number = iteration_number(nest, &before);
  variable_list variables = variables_from_outside(nest->body, nest->range);
  if (!number || has_crossing_jump(nest->body)) return false;
  EACH (variable, variables) {
    const char *name = (*variable)->name, *stride = stride_of(nest, advances_of(nest, *variable));
    if (!stride) continue;
    text_add(&before,
             "const __auto_type kpar_rw_start_%s = %s; const long kpar_rw_stride_%s = 0%s;\n", name,
             name, name, stride);
    text_add(&inside, "__typeof__(%s) %s = kpar_rw_start_%s + %s * kpar_rw_stride_%s;\n", name,
             name, name, number, name);
    text_add(&after, "%s += kpar_rw_total * kpar_rw_stride_%s;\n", name, name);
  }
  if (!inside.length) return false;
  surround(form, format("%s%s", before.data, directive_as(form, "parallel_for", NULL)), after.data);
  start_iterations(form, inside.data);
  return true;
}

/* Filters. */

/* The statements that append: from the first that names the counter to the end of their block. */
static struct range appending_part(const struct nest *nest, const struct variable *counter,
                                   const struct node *update) {
  node_list mentions = mentions_in(counter, nest->range);
  const struct node *first = update;
  while (first->type || first->kind == NODE_DECLARE) {
    if (!always_runs_part(first)) return (struct range){0};
    first = first->parent;
  }
  if ((first->kind != NODE_EVALUATE && first->kind != NODE_DECLARATIONS) ||
      (first->parent->kind == NODE_FOR && first->slot != LOOP_BODY))
    return (struct range){0};
  const struct node *block = first->parent->kind == NODE_BLOCK ? first->parent : NULL;
  struct range part = first->range;
  if (block)
    EACH_CHILD (statement, block) {
      if (in_range(statement->range, offset_of(mentions.items[0])))
        part.begin = offset_of(statement);
      if (offset_of(statement) >= part.begin && has_crossing_jump(statement))
        return (struct range){0};
      part.end = statement->range.end;
    }
  return mentions_in(counter, part).count == mentions.count ? part : (struct range){0};
}

/* It is evaluated once more, after the part and outside its scope. */
static bool is_known_before(const struct node *amount, struct range part) {
  EACH_NODE (node, amount) {
    const struct variable *variable = node->kind == NODE_LOAD ? named_variable(node) : NULL;
    if (is_store(node) || node->kind == NODE_CALL ||
        (node->kind == NODE_LOAD &&
         (!variable || variable->is_address_taken || in_range(part, variable->offset) ||
          is_changed_in(variable, part))))
      return false;
  }
  return true;
}

bool rewrite_filter(const struct form *form) {
  const struct nest *nest = form->nest;
  variable_list variables = variables_from_outside(nest->body, nest->range);
  if (nest->loops.count != 1 || nest->targets.count) return false;
  EACH (variable, variables) {
    update_list updates = advances_of(nest, *variable);
    if (updates.count != 1) continue;
    const struct update *update = updates.items[0];
    struct range part = appending_part(nest, *variable, update->node);
    if (!part.end || (update->operands.count && !is_known_before(update->operands.items[0], part)))
      continue;
    const char *name = (*variable)->name;
    surround(form,
             format("const __auto_type kpar_rw_start = %s; long kpar_rw_kept = 0;\n%s", name,
                    directive_as(form, "parallel_scan(+: kpar_rw_kept)",
                                 find_clause(&form->pragma->syntax, CLAUSE_SCHEDULE))),
             format("%s += kpar_rw_kept;\n", name));
    edit_before(
        form->edits, part.begin,
        format("{\n#pragma kpar final\n{ __typeof__(%s) %s = kpar_rw_start + kpar_rw_kept;\n", name,
               name));
    edit_after(form->edits, part.end,
               format("}\nkpar_rw_kept += %s; }\n", amount_of(nest->unit, update)));
    return true;
  }
  return false;
}
