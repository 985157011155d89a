/* Calls through a function pointer that stays the same during a loop.
 *
 * Before the launch, the pointer is compared with each function whose address the file takes. The
 * kernel then calls the one that matched by its name. If none did, the loop runs on the host. */
#include "forms.h"

#include "language/tokens.h"

#include <string.h>

static const struct node *pointer_of(const struct node *call) {
  const struct node *pointer = without_casts(child(call, 0));
  while (pointer->kind == NODE_ELEMENT && pointer->type->kind == TYPE_FUNCTION)
    pointer = without_casts(child(pointer, 0));
  return pointer;
}

/* A test that the way to the pointer exists, since the loop may never call it. Null if the pointer
 * may change. */
static const char *existence_of(const struct nest *nest, const struct node *pointer) {
  const struct variable *root = root_of(pointer);
  const char *test = "1";
  if (!root || owns(nest, root) || is_changed_in(root, nest->range) ||
      !((pointer->kind == NODE_VARIABLE && keeps_its_value(root)) ||
        is_stable(find_changes(nest), pointer)))
    return NULL;
  for (const struct node *step = pointer; step_back(step); step = step_back(step)) {
    if (step->kind == NODE_ELEMENT && child(step, 1) && !child(step, 1)->is_constant) return NULL;
    if (follows_pointer(step))
      test = format("(%s) && %s", code_of(nest->unit, step_back(step)), test);
  }
  return test;
}

/* By the text, since initialisers at file scope are not in the tree. */
static bool is_named_without_call(const struct unit *unit, const char *name) {
  const char *text = unit->source.text;
  for (const char *at = strstr(text, name); at; at = strstr(at + 1, name)) {
    const char *after = at + strlen(name);
    if (is_word_at(text, (size_t)(at - text), name) && after[strspn(after, " \t\n")] != '(' &&
        line_at(unit, (size_t)(at - text))->kind == LINE_CODE)
      return true;
  }
  return false;
}

static bool suits(const struct function *function, const struct node *call) {
  struct callees callees = {0};
  if (function->is_variadic || !same_type(function->result, call->type) ||
      function->parameters.count != argument_count(call))
    return false;
  EACH_ARGUMENT (given, call)
    if (!same_type(given->type, function->parameters.items[given->slot - 1]->type)) return false;
  if (function->body) add_callees(&callees, function->body);
  return !calls_unseen(&callees) && !function->has_directives;
}

static function_list targets_of(const struct unit *unit, const struct node *call) {
  function_list targets = {0};
  struct map seen = {0};
  EACH (function, unit->functions) {
    if (suits(*function, call) && is_named_without_call(unit, (*function)->name))
      *APPEND(targets) = *function;
    EACH_NODE (node, (*function)->body)
      if (node->kind == NODE_FUNCTION && node->function->kind == CALL_LIBRARY &&
          suits(node->function, call) && set_add(&seen, node->function))
        *APPEND(targets) = node->function;
  }
  return targets;
}

static const char *direct_calls(const struct unit *unit, const struct node *call,
                                function_list targets, const char *choice) {
  struct text arguments = {0}, text = {0};
  EACH_ARGUMENT (given, call)
    text_add(&arguments, "%s%s", given->slot > 1 ? ", " : "", code_of(unit, given));
  for (size_t i = 0; i < targets.count; i++)
    text_add(&text, "%s%s(%s)%s",
             i + 1 < targets.count ? format("%s == %zu ? ", choice, i + 1) : "",
             targets.items[i]->name, text_string(&arguments), i + 1 < targets.count ? " : " : "");
  return format("(%s)", text.data);
}

static void declare_early(const struct form *form, const struct function *function) {
  size_t here = form->nest->function->range.begin;
  if (!function->body || function->range.begin <= here) return;
  struct range head = {function->range.begin, offset_of(function->body)};
  edit_before(form->edits, here, format("%s;\n", source_code(&form->unit->source, head)));
}

static bool is_indirect_call(const struct node *node) {
  return node->kind == NODE_CALL && call_kind(node) == CALL_INDIRECT;
}

bool rewrite_callback(const struct form *form) {
  const struct nest *nest = form->nest;
  const struct node *call = NULL;
  if (!form->unit->options.cuda || runs_on_host(nest) || !nest->loops.count ||
      pragma_kind(form->pragma) > DIRECTIVE_REDUCE || find_kind(nest->body, NODE_LABEL))
    return false;
  EACH_NODE (node, nest->body) {
    if (node->kind == NODE_DECLARE && node->variable->is_static) return false;
    if (!call && is_indirect_call(node)) call = node;
  }
  const char *exists = call ? existence_of(nest, pointer_of(call)) : NULL;
  function_list targets = exists ? targets_of(form->unit, call) : (function_list){0};
  if (!targets.count) return false;
  const char *pointer = code_of(form->unit, pointer_of(call));
  const char *choice = format("kpar_rw_callee%zu", offset_of(call));
  struct text tests = {0};
  EACH (target, targets) {
    declare_early(form, *target);
    text_add(&tests, "(%s) == %s ? %zu : ", pointer, (*target)->name,
             (size_t)(target - targets.items) + 1);
  }
  surround(form,
           format("const int %s = !(%s) ? 0 : %s0;\nif (!%s) {\n%s%s} else\n%s", choice, exists,
                  tests.data, choice, directive_as(form, "parallel_for on(host)", NULL),
                  repeated_text(&form->unit->source, nest->range),
                  directive_as(form, "parallel_for", NULL)),
           "");
  for (const struct node *node = nest->body; node;) {
    bool is_same = is_indirect_call(node) && same_expression(pointer_of(node), pointer_of(call));
    if (is_same)
      edit_replace(form->edits, node->range, direct_calls(form->unit, node, targets, choice));
    node = (is_same ? next_live_after : next_live)(node, nest->body);
  }
  return true;
}
