/* Expressions for the device. All but operators are printed so that they bind tightly. */
#include "cuda.h"

#include <string.h>

struct affixes {
  const char *before, *after;
};

static struct affixes conversion(struct cuda *cuda, const struct type *to,
                                 const struct type *from) {
  const char *type = value_name(cuda, to);
  if (strcmp(type, value_name(cuda, from)) == 0) return (struct affixes){"", ""};
  if (is_complex(to) && is_complex(from))
    return (struct affixes){format("kpar::complex_cast<%s>(", type), ")"};
  if (is_complex(to))
    return (struct affixes){format("(%s{(%s)", type, to->element->basic), ", 0})"};
  if (is_complex(from) && is_bool(to))
    return (struct affixes){"(", format(" != %s{})", value_name(cuda, from))};
  if (is_complex(from) && !is_void(to)) return (struct affixes){format("((%s)", type), ".re)"};
  if (cuda->function->semantics->saturates && from->kind == TYPE_REAL && to->kind == TYPE_INTEGER)
    return (struct affixes){format("kpar::saturated<%s>(", type), ")"};
  /* C++ refuses a cast from a pointer that loses bits. */
  bool narrows = is_pointer(from) && to->kind == TYPE_INTEGER;
  return (struct affixes){format("((%s)%s", type, narrows ? "(unsigned long)" : ""), ")"};
}

const char *converted(struct cuda *cuda, const struct type *to, const struct type *from,
                      const char *value) {
  struct affixes round = conversion(cuda, to, from);
  return format("%s%s%s", round.before, value, round.after);
}

/* Types that C calls compatible may still differ here. */
static void put_as(struct cuda *cuda, const struct type *type, const struct node *node) {
  struct affixes round = conversion(cuda, type, node->type);
  put(cuda, *round.before ? "%s%o%s" : "%s%e%s", round.before, node, round.after);
}

static void put_operand(struct cuda *cuda, const struct node *node) {
  bool is_loose =
      node->kind == NODE_ADDRESS || (node->kind >= NODE_UNARY && node->kind <= NODE_CHOICE);
  put(cuda, is_loose ? "(%e)" : "%e", node);
}

static void put_part(struct cuda *cuda, char letter, const void *part, va_list *rest) {
  const struct node *node = part;
  switch (letter) {
  case 'T': text_add(&cuda->out, "%s", type_name(cuda, part)); break;
  case 'V': text_add(&cuda->out, "%s", value_name(cuda, part)); break;
  case 'e': put_expression(cuda, node); break;
  case 'o': put_operand(cuda, node); break;
  case 'c':
    put_as(cuda, is_complex(node->type) ? cuda->unit->types.bool_type : node->type, node);
    break;
  case 'a': put_as(cuda, part, va_arg(*rest, const struct node *)); break;
  case 'S': put_statement(cuda, node); break;
  case 'B': put_braced(cuda, node); break;
  default: text_append(&cuda->out, part, strlen(part));
  }
}

void put(struct cuda *cuda, const char *pattern, ...) {
  va_list parts;
  va_start(parts, pattern);
  for (const char *mark; (mark = strchr(pattern, '%')) != NULL; pattern = mark + 2) {
    text_append(&cuda->out, pattern, (size_t)(mark - pattern));
    if (mark[1] == 'z')
      text_add(&cuda->out, "%zu", va_arg(parts, size_t));
    else
      put_part(cuda, mark[1], va_arg(parts, const void *), &parts);
  }
  text_append(&cuda->out, pattern, strlen(pattern));
  va_end(parts);
}

const char *expression_text(struct cuda *cuda, const struct node *node) {
  struct text before = cuda->out;
  cuda->out = (struct text){0};
  put_operand(cuda, node);
  const char *text = cuda->out.data;
  cuda->out = before;
  return text;
}

/* Under an `atomic` directive, the name of an _Atomic object stands for a plain copy. */
bool is_atomic_object(const struct cuda *cuda, const struct node *lvalue) {
  return lvalue->type->is_atomic && !map_get(&cuda->replaced, lvalue);
}

/* C++ promotes it by its width, unless a cast says otherwise. */
static bool yields_bit_field(const struct node *value) {
  while (is_binary(value, OP_COMMA)) value = child(value, 1);
  return (value->kind == NODE_LOAD || is_store(value)) ? is_bit_field(child(value, 0))
                                                       : is_bit_field(value);
}

static void put_cast(struct cuda *cuda, const struct node *node) {
  const struct node *operand = child(node, 0);
  struct affixes round = conversion(cuda, node->type, operand->type);
  if (!*round.before && yields_bit_field(operand))
    round = (struct affixes){format("((%s)", value_name(cuda, node->type)), ")"};
  if (node->is_constant && operand->kind == NODE_CONSTANT && !map_get(&cuda->replaced, operand))
    put(cuda, "%s", number_text(node));
  else
    put(cuda, "%s%o%s", round.before, operand, round.after);
}

static void put_member(struct cuda *cuda, const struct node *node) {
  const struct node *base = child(node, 0);
  type_name(cuda, base->type);
  if (base->kind == NODE_ELEMENT && !child(base, 1) && child(base, 0)->kind != NODE_DECAY)
    put(cuda, "%o->%s", child(base, 0), member_name(node->field));
  else
    put(cuda, "%o.%s", base, member_name(node->field));
}

static void put_address(struct cuda *cuda, const struct node *node) {
  const struct node *object = child(node, 0);
  if (has_open_size(object->type) || is_void(object->type))
    put(cuda, "%e", object);
  else if (is_array(object->type) && !object->type->count) /* only a member can be so short here */
    put(cuda, "(%V)&%e", node->type, object);
  else
    put(cuda, "&%e", object);
}

static void put_choice(struct cuda *cuda, const struct node *node) {
  const struct node *condition = child(node, 0);
  put(cuda, condition->kind == NODE_BINARY ? "%c ? " : "(%c) ? ", condition);
  if (is_void(node->type))
    put(cuda, "(void)%o : (void)%o", child(node, 1), child(node, 2));
  else
    put(cuda, "(%a) : (%a)", node->type, child(node, 1), node->type, child(node, 2));
}

/* nvcc 13.0 fails on a member of a statement expression, but not on one of a function's result. */
const char *open_steps(struct cuda *cuda, const struct type *type) {
  bool has_members = is_record(type) || is_complex(type);
  put(cuda, has_members ? "kpar::by_value(({\n" : "({\n");
  return has_members ? "}))" : "})";
}

static void put_sequence(struct cuda *cuda, const struct node *node) {
  const char *end = open_steps(cuda, node->type);
  EACH_CHILD (part, node)
    if (part->type)
      put(cuda, "%a;\n", node->type, part);
    else
      put_statement(cuda, part);
  put(cuda, is_void(node->type) ? "(void)0;\n%s" : "%s", end);
}

/* Each has the type of its parameter, or its own where there is none, so C++ picks no other
 * overload. */
static void put_arguments(struct cuda *cuda, const struct node *call, bool has_parameters) {
  EACH_ARGUMENT (given, call) {
    put(cuda, given->slot > 1 ? ", " : "");
    if (has_parameters)
      put_as(cuda, call->function->parameters.items[given->slot - 1]->type, given);
    else if (is_complex(given->type))
      put_expression(cuda, given);
    else
      put(cuda, "(%V)%o", given->type, given);
  }
}

static struct affixes callee_of(struct cuda *cuda, const struct node *call) {
  const struct function *function = call->function;
  switch (function->kind) {
  case CALL_LIBRARY:
    if (is_complex(call->type))
      return (struct affixes){format("%s(", function->library->device), ")"};
    return (struct affixes){
        format("((%s)%s(", value_name(cuda, call->type), function->library->device), "))"};
  case CALL_PRINT: return (struct affixes){"(kpar::print(", "), 0)"};
  case CALL_CHECK: return (struct affixes){"kpar::fail(", ")"};
  case CALL_ASSERT: return (struct affixes){"kpar::assert_fail(", ")"};
  case CALL_EXIT: return (struct affixes){"kpar::exit(", ")"};
  case CALL_ABORT: return (struct affixes){"kpar::abort()", NULL};
  case CALL_FENCE: return (struct affixes){"kpar::atomic_fence()", NULL};
  case CALL_NOTHING: return (struct affixes){format("((%s)0)", value_name(cuda, call->type)), NULL};
  default: break;
  }
  const char *clone = clone_on_device(cuda, function);
  if (clone)
    return (struct affixes){format("%s(kpar_w%s", clone, argument(call, 0) ? ", " : ""), ")"};
  return (struct affixes){format("%s(", function_name(cuda, function)), ")"};
}

static void put_call(struct cuda *cuda, const struct node *call) {
  struct affixes callee = callee_of(cuda, call);
  put(cuda, "%s", callee.before);
  if (!callee.after) return;
  put_arguments(cuda, call, call_kind(call) == CALL_VISIBLE || call_kind(call) == CALL_EXTERNAL);
  put(cuda, "%s", callee.after);
}

static void put_literal(struct cuda *cuda, const struct node *node) {
  put(cuda, "(*(");
  put_initialiser(cuda, node->variable, child(node, 0), ", ");
  put(cuda, "&%s))", variable_text(cuda, node->variable, node->type));
}

void put_expression(struct cuda *cuda, const struct node *node) {
  const struct node *first = child(node, 0);
  const char *replacement = map_get(&cuda->replaced, node);
  type_name(cuda, node->type);
  if (replacement) {
    put(cuda, "%s", replacement);
    return;
  }
  if (put_if_probed(cuda, node)) return;
  switch (node->kind) {
  case NODE_VARIABLE: put(cuda, "%s", variable_text(cuda, node->variable, node->type)); break;
  case NODE_ELEMENT: put_element(cuda, node); break;
  case NODE_MEMBER: put_member(cuda, node); break;
  case NODE_HALF: put(cuda, node->op == OP_REAL ? "%o.re" : "%o.im", first); break;
  case NODE_STRING: put_string(cuda, node); break;
  case NODE_LITERAL: put_literal(cuda, node); break;
  case NODE_CONSTANT: put(cuda, "%s", number_text(node)); break;
  case NODE_LOAD:
    put(cuda,
        is_atomic_object(cuda, first) ? "kpar::fenced(kpar::atomic_load(&%e))"
        : node->is_invariant          ? "kpar::invariant(%e)"
                                      : "%e",
        first);
    break;
  case NODE_ADDRESS: put_address(cuda, node); break;
  case NODE_DECAY: put_expression(cuda, first); break;
  case NODE_CAST: put_cast(cuda, node); break;
  case NODE_UNARY: put_unary(cuda, node); break;
  case NODE_BINARY: put_binary(cuda, node); break;
  case NODE_ASSIGN: put_assignment(cuda, node); break;
  case NODE_UPDATE: put_update(cuda, node); break;
  case NODE_CHOICE: put_choice(cuda, node); break;
  case NODE_CALL: put_call(cuda, node); break;
  case NODE_ATOMIC: put_atomic_builtin(cuda, node); break;
  case NODE_INDEX: put_index(cuda, node); break;
  case NODE_NOTE_NAN: put(cuda, "kpar::note_nan(%s, %e)", node->variable->name, first); break;
  case NODE_MERGE: put(cuda, "(%S)", node); break;
  default: put_sequence(cuda, node);
  }
}
