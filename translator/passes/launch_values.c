/* Host expressions for values of a kernel's device code, such as the size of an array. They are
 * evaluated before the launch, where the kernel itself might never get to them, so they guard every
 * load and division. */
#include "passes.h"

enum { DEEPEST = 32 };

struct search {
  const struct kernel *kernel;
  bool *is_guess;
  int depth;
};

static const char *value_of(struct search search, const struct node *node);

const char *argument_value(const struct kernel *kernel, const struct argument *argument) {
  if (argument->kind != KPAR_ARGUMENT_PATH)
    return argument->kind == KPAR_ARGUMENT_VALUE ? format("(%s)", argument->host) : argument->text;
  const struct argument *parent = &kernel->arguments.items[argument->parent];
  if (parent->kind == KPAR_ARGUMENT_OBJECT) return argument->text;
  const char *base = argument_value(kernel, parent),
             *type = format("__typeof__(%s)", argument->text);
  return format("(%s ? *(%s *)kpar_readable((const char *)%s + %zu, sizeof(%s)) : 0)", base, type,
                base, argument->offset, type);
}

static bool is_unchanged(const struct kernel *kernel, const struct variable *variable) {
  const struct location *location = location_of(kernel->analysis, variable);
  return !location || (!(location->uses & KPAR_WRITTEN) && !location->escapes);
}

static const struct node *initialiser_in(const struct kernel *kernel,
                                         const struct variable *variable) {
  EACH_NODE (node, kernel->code.body)
    if ((node->kind == NODE_DECLARE || node->kind == NODE_INITIALISE) &&
        node->variable == variable && child(node, 0))
      return child(node, 0);
  return NULL;
}

/* A clause of `scratch` is not copied, so its variables need not be arguments. */
static bool is_from_outside(const struct kernel *kernel, const struct variable *variable) {
  return argument_for(kernel, variable) ||
         (!variable->is_hidden && variable->mentions.count &&
          !is_declared_in(kernel->nest, variable) && !owns(kernel->nest, variable));
}

static const char *outer_value(const struct kernel *kernel, const struct variable *variable) {
  const struct argument *argument = argument_for(kernel, variable);
  return argument ? argument_value(kernel, argument) : variable->name;
}

static const char *variable_value(struct search search, const struct variable *variable) {
  if (!is_unchanged(search.kernel, variable) || variable->is_generated) return NULL;
  if (is_from_outside(search.kernel, variable)) return outer_value(search.kernel, variable);
  const struct node *initialiser = initialiser_in(search.kernel, variable);
  return initialiser ? value_of(search, initialiser) : NULL;
}

/* Adds to `inside` the tests that its subscripts must pass. */
static const char *element_text(struct search search, const struct node *lvalue,
                                struct text *inside) {
  if (lvalue->kind == NODE_VARIABLE) {
    const struct argument *argument = argument_for(search.kernel, lvalue->variable);
    bool is_named = !argument || argument->kind != KPAR_ARGUMENT_PATH ||
                    search.kernel->arguments.items[argument->parent].kind == KPAR_ARGUMENT_OBJECT;
    return is_named && is_from_outside(search.kernel, lvalue->variable) &&
                   is_unchanged(search.kernel, lvalue->variable)
               ? outer_value(search.kernel, lvalue->variable)
               : NULL;
  }
  const char *whole = storage_of(lvalue) ? element_text(search, step_back(lvalue), inside) : NULL;
  if (!whole || lvalue->kind == NODE_HALF) return NULL;
  if (lvalue->kind == NODE_MEMBER)
    return format("%s%s%s", whole, *lvalue->field->name ? "." : "", lvalue->field->name);
  const char *index = child(lvalue, 1) ? value_of(search, child(lvalue, 1)) : "0";
  if (!index) return NULL;
  text_add(inside, " && (unsigned long)%s < sizeof %s / sizeof %s[0]", index, whole, whole);
  return format("%s[%s]", whole, index);
}

static const char *loaded_value(struct search search, const struct node *lvalue) {
  if (lvalue->kind == NODE_VARIABLE) return variable_value(search, lvalue->variable);
  struct text inside = {0};
  const char *text = element_text(search, lvalue, &inside);
  *search.is_guess = true;
  return text ? format("(1%s ? %s : 0)", text_string(&inside), text) : NULL;
}

static const char *call_value(struct search search, const struct node *call) {
  struct text text = {0};
  if (!calls_library(call) &&
      !(call_kind(call) == CALL_VISIBLE && is_pure(search.kernel->nest->unit, call)))
    return NULL;
  EACH_ARGUMENT (given, call) {
    const char *value = value_of(search, given);
    if (!value) return NULL;
    text_add(&text, "%s%s", text.length ? ", " : "", value);
  }
  *search.is_guess = true;
  return format("%s(%s)", call->function->name, text_string(&text));
}

static const char *operation_on_host(struct search search, const struct node *node) {
  const char *parts[3] = {0}, *op = operation_text(node->op);
  for (size_t slot = 0; slot < 3 && child(node, slot); slot++)
    if (!(parts[slot] = value_of(search, child(node, slot)))) return NULL;
  if (node->kind == NODE_CAST)
    return node->type->basic ? format("((%s)%s)", host_name(node->type), parts[0]) : NULL;
  if (node->kind == NODE_UNARY) return format("(%s %s)", op, parts[0]);
  if (node->kind == NODE_CHOICE) return format("(%s ? %s : %s)", parts[0], parts[1], parts[2]);
  *search.is_guess |= is_floating(node->type);
  const char *result = format("(%s %s %s)", parts[0], op, parts[1]);
  bool divides =
      (node->op == OP_DIVIDE || node->op == OP_REMAINDER) && !child(node, 1)->is_constant;
  return divides ? format("(%s ? %s : 0)", parts[1], result) : result;
}

/* Unsigned arithmetic must wrap as it does in the kernel. */
static const char *constant_text(const struct node *node) {
  if (node->type->is_signed || node->type->size < sizeof(int))
    return format("%ldL", (long)node->integer);
  return format("%luU%s", (unsigned long)node->integer, node->type->size > sizeof(int) ? "L" : "");
}

static const char *value_of(struct search search, const struct node *node) {
  if (is_integer_constant(node)) return constant_text(node);
  if (search.depth++ == DEEPEST || !is_real(node->type)) return NULL;
  switch (node->kind) {
  case NODE_CONSTANT:
    return __builtin_isfinite(node->number.real)
               ? format("((%s)%a)", node->type->basic, node->number.real)
               : NULL;
  case NODE_LOAD: return loaded_value(search, child(node, 0));
  case NODE_CALL: return call_value(search, node);
  case NODE_CAST:
  case NODE_UNARY:
  case NODE_BINARY:
  case NODE_CHOICE: return operation_on_host(search, node);
  default: return NULL;
  }
}

const char *launch_value(const struct kernel *kernel, const struct node *value, bool *is_guess) {
  return value_of((struct search){kernel, is_guess, 0}, value);
}
