/* Statements for the device. */
#include "cuda.h"

#include <string.h>

void put_line(struct cuda *cuda, size_t offset) {
  const struct line *line = line_at(cuda->unit, offset);
  bool same_file = cuda->file && strcmp(cuda->file, line->file) == 0;
  cuda->file = line->file;
  text_add(&cuda->out, "#line %u%s%s\n", line->number, same_file ? "" : " ",
           same_file ? "" : quoted(line->file));
}

static void put_parts(struct cuda *cuda, const struct node *node) {
  EACH_CHILD (part, node) put_statement(cuda, part);
}

void put_braced(struct cuda *cuda, const struct node *node) {
  put(cuda, "{\n");
  (node->kind == NODE_BLOCK ? put_parts : put_statement)(cuda, node);
  put(cuda, "}\n");
}

static const char *label_name(struct cuda *cuda, const struct label *label) {
  const char *name = map_get(&cuda->names, label);
  if (!name) map_put(&cuda->names, label, name = fresh_name(cuda, label->name));
  return name;
}

/* nvcc accepts a range of cases, and then matches only its first value. */
static void put_case(struct cuda *cuda, const struct node *node) {
  const struct node *first = child(node, 0), *last = child(node, 1) ? child(node, 1) : first;
  if (!first) put(cuda, "default:");
  for (wide value = first ? first->integer : 0; first && value <= last->integer; value++)
    put(cuda, "case %e: ", integer_constant(first->type, value, first->range));
  put(cuda, ";\n%S", child(node, 2));
}

static void put_loop(struct cuda *cuda, const struct node *node) {
  const struct node *start = child(node, LOOP_START), *condition = child(node, LOOP_CONDITION);
  const struct hints *hints = node->hints;
  if (start) put(cuda, "{\n%S", start);
  hide_starts(cuda, node);
  if (cuda->watching) /* it would take longer to compile, and its probes hide any gain */
    put(cuda, "#pragma unroll 1\n");
  else if (hints && hints->unroll)
    put(cuda, hints->unroll_count ? "#pragma unroll %z\n" : "#pragma unroll\n",
        (size_t)hints->unroll_count);
  if (node->kind == NODE_DO) {
    put(cuda, "do %Bwhile (%c);\n", child(node, LOOP_BODY), condition);
    return;
  }
  put(cuda, condition ? "for (; %c;" : "for (;;", condition);
  if (child(node, LOOP_STEP)) put(cuda, " %e", expression_of(child(node, LOOP_STEP)));
  put(cuda, ") %B%s", child(node, LOOP_BODY), start ? "}\n" : "");
}

static void put_return(struct cuda *cuda, const struct node *value) {
  const struct type *type = cuda->function->result;
  if (is_void(type))
    put(cuda, value ? "%e;\nreturn;\n" : "return;\n", value);
  else
    put(cuda, value ? "return %a;\n" : "return {};\n", type, value);
}

static void put_step(struct cuda *cuda, const struct node *node) {
  const struct step *step = node->step;
  if (step->waits) put(cuda, "%s.sync();\n", cuda->group);
  if (!step->once) {
    put_statement(cuda, child(node, 0));
    return;
  }
  put(cuda, "if (%s.rank == 0) %B", cuda->group, child(node, 0));
  if (!step->changes.count) return;
  put(cuda, "%s.broadcast(", cuda->group);
  EACH (changed, step->changes)
    put(cuda, "%s%s", changed == step->changes.items ? "" : ", ",
        variable_text(cuda, *changed, (*changed)->type));
  put(cuda, ");\n");
}

/* One that has a line of its own in the source. */
static void put_located(struct cuda *cuda, const struct node *node) {
  const struct node *first = child(node, 0);
  put_line(cuda, offset_of(node));
  switch (node->kind) {
  case NODE_EVALUATE: put(cuda, "%e;\n", first); break;
  case NODE_DECLARATIONS: put_parts(cuda, node); break;
  case NODE_INITIALISE: put_initialiser(cuda, node->variable, first, ";\n"); break;
  case NODE_IF:
    put(cuda, child(node, 2) ? "if (%c) %Belse %B" : "if (%c) %B", first, child(node, 1),
        child(node, 2));
    break;
  case NODE_SWITCH: put(cuda, "switch ((%V)%o) %B", first->type, first, child(node, 1)); break;
  case NODE_RETURN: put_return(cuda, first); break;
  case NODE_ATOMICALLY: put_atomically(cuda, node); break;
  default: put_loop(cuda, node);
  }
}

void put_statement(struct cuda *cuda, const struct node *node) {
  switch (node->kind) {
  case NODE_BLOCK: put(cuda, node->children.count ? "%B" : "", node); break;
  case NODE_DECLARE: put_declaration(cuda, node); break;
  case NODE_CASE: put_case(cuda, node); break;
  case NODE_LABEL: put(cuda, "%s:;\n%S", label_name(cuda, node->label), child(node, 0)); break;
  case NODE_GOTO: put(cuda, "goto %s;\n", label_name(cuda, node->label)); break;
  case NODE_BREAK: put(cuda, "break;\n"); break;
  case NODE_CONTINUE: put(cuda, "continue;\n"); break;
  case NODE_MERGE: put_merge(cuda, node); break;
  case NODE_FINAL: put(cuda, "if (kpar_final) %B", child(node, 0)); break;
  case NODE_BOUNDS: put_bounds(cuda, node); break;
  case NODE_PARALLEL: put_inner_loop(cuda, node); break;
  case NODE_BY_LANES: put_by_lanes(cuda, node); break;
  case NODE_BINNED: put_binned(cuda, node); break;
  case NODE_STEP: put_step(cuda, node); break;
  case NODE_BARRIER:
    put(cuda, "%s.sync();\n%s", cuda->group, cuda->watching ? "kpar_w.wait();\n" : "");
    break;
  default: put_located(cuda, node);
  }
}
