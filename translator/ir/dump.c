/* The tree as text, for --kpar-dump. A statement has a line, and an expression is (kind parts...).
 */
#include "unit.h"

const char *kind_name(enum node_kind kind) {
  static const char *const names[] = {
      "variable", "element",    "member",  "half",     "string",   "literal",   "function",
      "constant", "load",       "address", "decay",    "cast",     "unary",     "binary",
      "assign",   "update",     "choice",  "call",     "atomic",   "sequence",  "list",
      "item",     "other",      "index",   "note-nan", "evaluate", "block",     "declarations",
      "declare",  "if",         "for",     "while",    "do",       "switch",    "case",
      "label",    "goto",       "break",   "continue", "return",   "directive", "atomically",
      "merge",    "initialise", "final",   "bounds",   "parallel", "step",      "by-lanes",
      "by-tiles", "binned",     "barrier"};
  _Static_assert(sizeof names / sizeof *names == NODE_BARRIER + 1, "a name for each kind");
  return names[kind];
}

static const char *step_text(const struct step *step) {
  struct text text = {0};
  text_add(&text, "%s%s", step->once ? "once" : "by-all", step->waits ? " after-barrier" : "");
  if (step->once)
    EACH (changed, step->changes) text_add(&text, " broadcasts:%s", (*changed)->name);
  return text.data;
}

/* What a node has beside its parts; null if nothing. */
static const char *detail_of(const struct node *node) {
  if (node->op) return format("%s%s", operation_text(node->op), node->is_postfix ? " postfix" : "");
  switch (node->kind) {
  case NODE_MEMBER: return node->field->name;
  case NODE_FUNCTION:
  case NODE_CALL: return node->function ? node->function->name : NULL;
  case NODE_CAST: return format("'%s'", node->type->spelling);
  case NODE_ITEM: return node->field ? node->field->name : format("%ld", (long)node->integer);
  case NODE_ATOMIC: return node->text;
  case NODE_DECLARE: return format("'%s' %s", node->variable->type->spelling, node->variable->name);
  case NODE_NOTE_NAN:
  case NODE_INITIALISE: return node->variable->name;
  case NODE_LABEL:
  case NODE_GOTO: return node->label ? node->label->name : NULL;
  case NODE_DIRECTIVE: return node->pragma->syntax.name;
  case NODE_MERGE: return node->target->name;
  case NODE_STEP: return step_text(node->step);
  default: return NULL;
  }
}

static const char *leaf_text(const struct node *node) {
  if (node->kind == NODE_VARIABLE) return node->variable->name;
  if (node->kind == NODE_STRING)
    return quoted_bytes(node->string->bytes, node->string->length * node->string->width);
  if (node->kind != NODE_CONSTANT) return NULL;
  if (is_complex(node->type)) return format("%g%+gi", node->number.real, node->number.imaginary);
  return is_integer(node->type) ? format("%ld", (long)node->integer)
                                : format("%#g", node->number.real);
}

static void add_node(struct text *out, const struct node *node, int depth) {
  const char *leaf = leaf_text(node), *detail = detail_of(node);
  if (leaf) {
    text_add(out, " %s", leaf);
    return;
  }
  if (node->type)
    text_add(out, " (%s", kind_name(node->kind));
  else
    text_add(out, "\n%*s%s", 2 * depth++, "", kind_name(node->kind));
  if (detail) text_add(out, " %s", detail);
  EACH_CHILD (part, node) add_node(out, part, depth);
  if (node->type) text_add(out, ")");
}

static void add_nest(struct text *out, const struct nest *nest) {
  text_add(out, "\nnest at line %u, level %u%s%s", line_at(nest->unit, nest->offset)->number,
           nest->level, nest->serial ? ", serial" : "", nest->in_order ? ", in order" : "");
  EACH (loop, nest->loops) text_add(out, "\n  loop %s, step %ld", loop->index->name, loop->step);
  EACH (own, nest->privates) text_add(out, "\n  private %s", own->variable->name);
  EACH (target, nest->targets)
    text_add(out, "\n  target %s %s as %s", operator_name(target->op), target->text, target->name);
}

static void add_schedule(struct text *out, const struct schedule *schedule) {
  text_add(out, "\nschedule by %s, axes", mapping_name(schedule->mapping));
  for (size_t place = 0; place < schedule->rank; place++)
    text_add(out, " %zu", schedule->order[place]);
  EACH (condition, schedule->conditions) text_add(out, "\n  if %s", *condition);
  add_node(out, schedule->kernel->code.body, 1);
}

static void add_kernel(struct text *out, const struct kernel *kernel) {
  static const char *const kinds[] = {[KPAR_ARGUMENT_VALUE] = "value",
                                      [KPAR_ARGUMENT_OBJECT] = "object",
                                      [KPAR_ARGUMENT_PATH] = "path",
                                      [KPAR_ARGUMENT_TARGET] = "target"};
  text_add(out, "\nkernel %s", kernel->name);
  EACH (argument, kernel->arguments)
    text_add(out, "\n  %s '%s' %s%s%s", kinds[argument->kind], argument->type->spelling,
             argument->variable->name, argument->uses & KPAR_READ ? " read" : "",
             argument->uses & KPAR_WRITTEN ? " written" : "");
  EACH (scratch, kernel->scratch)
    text_add(out, "\n  scratch %s, %s bytes", scratch->text, scratch->bytes);
  if (kernel->code.body) add_node(out, kernel->code.body, 1);
  EACH (schedule, kernel->schedules) add_schedule(out, *schedule);
  if (kernel->watched_schedule) add_schedule(out, kernel->watched_schedule);
  if (kernel->host_schedule) add_schedule(out, kernel->host_schedule);
}

static void add_function(struct text *out, const char *heading, const char *name,
                         const struct node *body) {
  text_add(out, "\n%s %s", heading, name);
  add_node(out, body, 1);
}

/* Once kernels have their own code, it takes the place of the functions that they came from. */
const char *dump_unit(const struct unit *unit) {
  struct text out = {0};
  bool is_outlined =
      unit->device_functions.count || (unit->kernels.count && unit->kernels.items[0]->code.body);
  EACH (function, unit->functions)
    if (!is_outlined && !line_at(unit, (*function)->offset)->system)
      add_function(&out, "function", (*function)->name, (*function)->body);
  EACH (outermost, unit->nests)
    EACH_NEST (nest, *outermost) add_nest(&out, nest);
  EACH (kernel, unit->kernels) add_kernel(&out, *kernel);
  EACH (function, unit->device_functions)
    add_function(&out, "device function", (*function)->name, (*function)->device->body);
  text_add(&out, "\n");
  return out.data + 1;
}
