/* Calls through function pointers.
 *
 * To a GPU, such a pointer is only a number. Each call through one becomes a call of a dispatcher,
 * which compares it with the functions whose address the file takes, and calls the one that matches
 * by its name. The launch first makes sure that every pointer which the loop can load is one of
 * those; otherwise the loop runs on the host, as it is written. A function that the loop calls and
 * that uses such pointers is copied, since its other callers have made no such test.
 *
 * What is new is defined at the end of the file, where all targets are declared. */
#include "forms.h"

#include "language/tokens.h"

#include <string.h>

struct rewriter {
  const struct form *form;
  const char *prefix;
  function_list targets, copied;
  struct text early; /* declarations before the loop's function */
  struct text late, definitions;
  struct text tests; /* statements that may clear `known` */
  size_t dispatchers;
};

static bool is_function_pointer(const struct type *type) {
  return type && is_pointer(type) && !is_object_pointer(type);
}

static bool is_indirect_call(const struct node *node) {
  return node->kind == NODE_CALL && call_kind(node) == CALL_INDIRECT;
}

static bool has_function(function_list list, const struct function *function) {
  EACH (each, list)
    if (*each == function) return true;
  return false;
}

/* Targets. */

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
  EACH (function, unit->functions) {
    if (suits(*function, call) && is_named_without_call(unit, (*function)->name))
      *APPEND(targets) = *function;
    EACH_NODE (node, (*function)->body)
      if (node->kind == NODE_FUNCTION && node->function->kind == CALL_LIBRARY &&
          suits(node->function, call) && !has_function(targets, node->function))
        *APPEND(targets) = node->function;
  }
  return targets;
}

static const char *address_of(const struct rewriter *rewriter, const struct function *target) {
  return format("%s_to_%s", rewriter->prefix, target->name);
}

/* The pointers that the loop loads. */

static bool holds_function_pointer(const struct type *type) {
  type = innermost_element(type);
  if (is_record(type))
    EACH (field, type->record->fields)
      if (holds_function_pointer(field->type)) return true;
  return is_function_pointer(type);
}

/* Adds a test of each pointer that the lvalue may be. One subscript of an array may vary. */
static bool add_test(struct rewriter *rewriter, const struct node *lvalue, bool in_function) {
  const struct nest *nest = rewriter->form->nest;
  const struct variable *root = root_of(lvalue);
  const struct node *varying = NULL;
  const char *exists = "1"; /* the loop may never go that way */
  if (!root || (in_function ? is_local(root) : owns(nest, root))) return false;
  for (const struct node *step = lvalue; step_back(step); step = step_back(step)) {
    bool varies = step->kind == NODE_ELEMENT && child(step, 1) && !child(step, 1)->is_constant;
    if (varies && (varying || strcmp(exists, "1") != 0 || follows_pointer(step) ||
                   !step_back(step)->type->count))
      return false;
    if (varies) varying = step;
    if (follows_pointer(step))
      exists = format("(%s) && %s", code_of(nest->unit, step_back(step)), exists);
  }
  const struct source *source = &nest->unit->source;
  struct range index =
      varying ? child(varying, 1)->range : (struct range){lvalue->range.end, lvalue->range.end};
  text_add(&rewriter->tests,
           "{ unsigned long kpar_rw_k; for (kpar_rw_k = 0; %s && kpar_rw_k < %zu; kpar_rw_k++)\n"
           "%s_known &= %s_is_target((void (*)(void))%s%s%s); }\n",
           exists, varying ? step_back(varying)->type->count : 1, rewriter->prefix,
           rewriter->prefix, source_code(source, (struct range){offset_of(lvalue), index.begin}),
           varying ? "kpar_rw_k" : "",
           source_code(source, (struct range){index.end, lvalue->range.end}));
  return true;
}

/* A function of another file may fill it in. */
static bool may_be_set_unseen(const struct rewriter *rewriter, const struct variable *own) {
  return calls(&rewriter->form->nest->callees, CALL_EXTERNAL) &&
         holds_function_pointer(own->type) &&
         (own->is_address_taken || !is_function_pointer(own->type));
}

/* False if the node may bring in a pointer that the launch has not tested. */
static bool follow_pointers(struct rewriter *rewriter, const struct node *node, bool in_function) {
  if (node->kind == NODE_CAST && is_function_pointer(node->type))
    return is_function_pointer(child(node, 0)->type) || is_null_pointer(child(node, 0));
  if (node->kind == NODE_DECLARE)
    return is_local(node->variable) || innermost_element(node->variable->type)->is_const;
  if (node->kind == NODE_FUNCTION) return has_function(rewriter->targets, node->function);
  if (node->kind == NODE_CALL && call_kind(node) == CALL_EXTERNAL)
    return !holds_function_pointer(node->type);
  if (node->kind != NODE_LOAD && !is_store(node)) return node->kind != NODE_LABEL || in_function;
  const struct variable *storage = storage_of(child(node, 0));
  if (storage && (in_function ? is_local(storage) : owns(rewriter->form->nest, storage)))
    return !may_be_set_unseen(rewriter, storage);
  if (is_store(node)) return !holds_pointers(node->type);
  if (is_function_pointer(node->type)) return add_test(rewriter, child(node, 0), in_function);
  return !holds_function_pointer(node->type);
}

/* Text. */

static const char *declarator(const struct type *type, const char *name) {
  return format("__typeof__(%s) %s", type->spelling, name);
}

static const char *add_dispatcher(struct rewriter *rewriter, const struct node *call) {
  const char *name = format("%s_call%zu", rewriter->prefix, ++rewriter->dispatchers);
  struct text parameters = {0}, arguments = {0}, choice = {0};
  EACH_ARGUMENT (given, call) {
    const char *parameter = format("kpar_rw_%u", given->slot);
    text_add(&parameters, ", %s", declarator(given->type, parameter));
    text_add(&arguments, "%s%s", given->slot > 1 ? ", " : "", parameter);
  }
  function_list targets = targets_of(rewriter->form->unit, call);
  EACH (target, targets) {
    bool is_last = target == targets.items + targets.count - 1;
    text_add(&choice, "%s%s(%s)%s",
             is_last ? "" : format("kpar_rw_0 == %s ? ", address_of(rewriter, *target)),
             (*target)->name, text_string(&arguments), is_last ? "" : " : ");
  }
  const char *head = format("static %s(void (*kpar_rw_0)(void)%s)", declarator(call->type, name),
                            text_string(&parameters));
  bool is_in_loop = in_range(rewriter->form->nest->range, offset_of(call));
  text_add(is_in_loop ? &rewriter->early : &rewriter->late, "%s;\n", head);
  text_add(&rewriter->definitions, "%s { %s%s; }\n", head, is_void(call->type) ? "" : "return ",
           text_string(&choice));
  return name;
}

static const char *copy_name(const struct rewriter *rewriter, const struct function *function) {
  return format("%s_%s", rewriter->prefix, function->name);
}

static const char *copy_head(const struct rewriter *rewriter, const struct function *function) {
  struct text parameters = {0};
  EACH (each, function->parameters)
    text_add(&parameters, "%s%s", parameters.length ? ", " : "",
             declarator((*each)->type, (*each)->name));
  return format("static %s(%s)", declarator(function->result, copy_name(rewriter, function)),
                parameters.length ? parameters.data : "void");
}

/* The first such text in the code from an offset on. */
static struct range next_text(const struct unit *unit, size_t at, const char *text) {
  while (strncmp(unit->source.text + at, text, strlen(text)) != 0 ||
         line_at(unit, at)->kind != LINE_CODE)
    at++;
  return (struct range){at, at + strlen(text)};
}

static void edit_code(struct rewriter *rewriter, const struct node *code, struct edits *edits) {
  const struct unit *unit = rewriter->form->unit;
  bool is_loop = code == rewriter->form->nest->body;
  EACH_NODE (node, code) {
    if (is_indirect_call(node)) {
      edit_before(edits, offset_of(node),
                  format("%s((void (*)(void))(", add_dispatcher(rewriter, node)));
      edit_replace(edits, next_text(unit, child(node, 0)->range.end, "("),
                   argument(node, 0) ? "), " : ")");
    } else if (node->kind == NODE_CALL && has_function(rewriter->copied, node->function)) {
      if (is_loop) text_add(&rewriter->early, "%s;\n", copy_head(rewriter, node->function));
      edit_replace(edits, next_text(unit, offset_of(node), node->function->name),
                   copy_name(rewriter, node->function));
    } else if (node->kind == NODE_FUNCTION) {
      edit_replace(edits, node->range,
                   format("(*(__typeof__(&%s))%s)", node->function->name,
                          address_of(rewriter, node->function)));
    }
  }
}

static void add_copy(struct rewriter *rewriter, const struct function *function) {
  struct edits edits = {.source = &rewriter->form->unit->source};
  edit_code(rewriter, function->body, &edits);
  text_add(&rewriter->late, "%s;\n", copy_head(rewriter, function));
  text_add(&rewriter->definitions, "%s%s", copy_head(rewriter, function),
           edited_text(&edits, function->body->range));
}

static void add_addresses(struct rewriter *rewriter) {
  struct text test = {0};
  EACH (target, rewriter->targets) {
    const char *address = address_of(rewriter, *target);
    text_add(&rewriter->early, "static void (*%s)(void);\n", address);
    text_add(&rewriter->late, "static void (*%s)(void) = (void (*)(void))%s;\n", address,
             (*target)->name);
    text_add(&test, " || kpar_rw_0 == %s", address);
  }
  text_add(&rewriter->early,
           "static int %s_is_target(void (*)(void)) __attribute__((__unused__));\n",
           rewriter->prefix);
  text_add(&rewriter->definitions,
           "static int %s_is_target(void (*kpar_rw_0)(void)) { return !kpar_rw_0%s; }\n",
           rewriter->prefix, text_string(&test));
}

/* The whole. */

static bool uses_pointers(const struct node *code) {
  struct callees callees = {0};
  add_callees(&callees, code);
  bool names_function = find_kind(code, NODE_FUNCTION);
  EACH (function, callees.visible)
    names_function |= find_kind((*function)->body, NODE_FUNCTION) != NULL;
  return names_function || calls(&callees, CALL_INDIRECT);
}

static bool find_targets(struct rewriter *rewriter, const struct node *code) {
  EACH_NODE (node, code) {
    function_list targets =
        is_indirect_call(node) ? targets_of(rewriter->form->unit, node) : (function_list){0};
    if (is_indirect_call(node) && !targets.count) return false;
    EACH (target, targets)
      if (!has_function(rewriter->targets, *target)) *APPEND(rewriter->targets) = *target;
  }
  return true;
}

static bool can_be_tested(struct rewriter *rewriter) {
  const struct nest *nest = rewriter->form->nest;
  function_list reached = nest->callees.visible;
  if (!find_targets(rewriter, nest->body)) return false;
  EACH (function, reached) {
    if (!uses_pointers((*function)->body)) continue;
    if ((*function)->has_directives || (*function)->is_variadic || (*function)->is_replaceable ||
        !find_targets(rewriter, (*function)->body))
      return false;
    *APPEND(rewriter->copied) = *function;
  }
  EACH_NODE (node, nest->body)
    if (!follow_pointers(rewriter, node, false)) return false;
  struct callees all = {0};
  add_callees(&all, nest->body);
  EACH (target, rewriter->targets)
    if ((*target)->body)
      add_callees(&all, &(struct node){.kind = NODE_FUNCTION, .function = *target});
  EACH (function, all.visible)
    EACH_NODE (node, (*function)->body)
      if (!follow_pointers(rewriter, node, true)) return false;
  return true;
}

bool rewrite_callback(const struct form *form) {
  const struct nest *nest = form->nest;
  const struct source *source = &form->unit->source;
  struct rewriter rewriter = {form, .prefix = format("kpar_rw_f%zu", nest->offset)};
  if (!form->unit->options.cuda || runs_on_host(nest) ||
      pragma_kind(form->pragma) > DIRECTIVE_REDUCE || !calls(&nest->callees, CALL_INDIRECT) ||
      !can_be_tested(&rewriter))
    return false;
  surround(form,
           format("int %s_known = 1;\n%sif (!%s_known) {\n%s%s} else\n%s", rewriter.prefix,
                  text_string(&rewriter.tests), rewriter.prefix,
                  directive_as(form, "parallel_for on(host)", NULL),
                  repeated_text(source, nest->range), directive_as(form, "parallel_for", NULL)),
           "");
  add_addresses(&rewriter);
  edit_code(&rewriter, nest->body, form->edits);
  EACH (function, rewriter.copied) add_copy(&rewriter, *function);
  edit_before(form->edits, nest->function->range.begin, rewriter.early.data);
  edit_before(form->edits, source->size,
              format("%s%s", rewriter.late.data, rewriter.definitions.data));
  return true;
}
