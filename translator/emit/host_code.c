/* See host_code.h. Every operation gets parentheses, and every conversion a cast. */
#include "host_code.h"

#include <ctype.h>

const char *code_name(struct host_code *code, const struct variable *variable) {
  const char *name = map_get(&code->names, variable);
  if (name) return name;
  char *own = (char *)format(variable->is_generated ? "%s" : "kpar_v%2$zu_%1$s", variable->name,
                             code->names.count);
  for (char *at = own; *at; at++)
    if (!isalnum((unsigned char)*at)) *at = '_';
  map_put(&code->names, variable, own);
  return own;
}

const char *code_type(const struct type *type) {
  if (is_array(type)) return format("__typeof__(%s[%zu])", code_type(type->element), type->count);
  return is_pointer(type) ? format("%s *", code_type(type->element)) : host_name(type);
}

static const char *constant_text(const struct node *node) {
  if (is_integer(node->type))
    return format("((%s)%luUL)", code_type(node->type), (unsigned long)node->integer);
  return format("((%s)%a)", code_type(node->type), node->number.real);
}

static const char *parts_text(struct host_code *code, const struct node *node, size_t first,
                              const char *separator) {
  struct text text = {0};
  for (const struct node *part = live_child_from(node, first); part;
       part = live_child_from(node, part->slot + 1))
    text_add(&text, "%s%s%s", text.length ? separator : "", code_text(code, part),
             part->type && node->kind == NODE_SEQUENCE ? ";" : "");
  return text_string(&text);
}

static const char *element_text(struct host_code *code, const struct node *node) {
  const char *pointer = code_text(code, child(node, 0));
  return format("%s[%s]", pointer, child(node, 1) ? code_text(code, child(node, 1)) : "0");
}

static const char *index_text(struct host_code *code, const struct node *node) {
  size_t axis = (size_t)(node->loop - code->kernel->nest->loops.items);
  return format("(%s)",
                index_at(node->loop, code_type(node->type), format("kpar_at_k_%zu_", axis)));
}

static const char *variable_text(struct host_code *code, const struct variable *variable) {
  const struct argument *argument = argument_for(code->kernel, variable);
  return format(argument && argument->kind == KPAR_ARGUMENT_OBJECT ? "(*%s)" : "%s",
                code_name(code, variable));
}

static const char *statement_text(struct host_code *code, const struct node *node) {
  const char *parts[4] = {0};
  if (node->kind == NODE_BLOCK) return format("{\n%s\n}", parts_text(code, node, 0, "\n"));
  if (node->kind == NODE_DECLARATIONS) return parts_text(code, node, 0, " ");
  EACH_CHILD (part, node) parts[part->slot] = code_text(code, part);
  switch (node->kind) {
  case NODE_EVALUATE: return format("%s;", parts[0]);
  case NODE_DECLARE:
    return format("%s %s%s%s;", code_type(node->variable->type), code_name(code, node->variable),
                  parts[0] ? " = " : "", parts[0] ? parts[0] : "");
  case NODE_IF:
    return format("if (%s) {%s} else {%s}", parts[0], parts[1], parts[2] ? parts[2] : "");
  case NODE_DO: return format("do {%s} while (%s);", parts[LOOP_BODY], parts[LOOP_CONDITION]);
  default: return "continue;";
  }
}

const char *code_text(struct host_code *code, const struct node *node) {
  const struct node *first = child(node, 0), *second = child(node, 1);
  const char *op = operation_text(node->op);
  switch (node->kind) {
  case NODE_VARIABLE: return variable_text(code, node->variable);
  case NODE_ELEMENT: return element_text(code, node);
  case NODE_CONSTANT: return constant_text(node);
  case NODE_INDEX: return index_text(code, node);
  case NODE_LOAD:
  case NODE_DECAY: return code_text(code, first);
  case NODE_ADDRESS: return format("(&%s)", code_text(code, first));
  case NODE_CAST: return format("((%s)%s)", code_type(node->type), code_text(code, first));
  case NODE_UNARY: return format("(%s%s)", op, code_text(code, first));
  case NODE_BINARY: return format("(%s)", parts_text(code, node, 0, format(" %s ", op)));
  case NODE_ASSIGN: return format("(%s)", parts_text(code, node, 0, " = "));
  case NODE_UPDATE:
    if (second) return format("(%s)", parts_text(code, node, 0, format(" %s= ", op)));
    return format(node->is_postfix ? "(%1$s%2$s%2$s)" : "(%2$s%2$s%1$s)", code_text(code, first),
                  op);
  case NODE_CHOICE:
    return format("(%s ? %s)", code_text(code, first), parts_text(code, node, 1, " : "));
  case NODE_CALL: return format("%s(%s)", node->function->name, parts_text(code, node, 1, ", "));
  case NODE_SEQUENCE: return format("__extension__({%s})", parts_text(code, node, 0, "\n"));
  default: return statement_text(code, node);
  }
}
