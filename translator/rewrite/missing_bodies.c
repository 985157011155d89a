/* Finds the functions whose bodies a file's loops lack, and adds those that can be had. */
#include "constructs.h"
#include "imports.h"
#include "rewrite.h"

#include <string.h>

static void add_calls(function_list *called, const struct node *code) {
  struct callees callees = {0};
  add_callees(&callees, code);
  for (size_t i = 0; i <= callees.visible.count; i++)
    EACH_NODE (node, i ? callees.visible.items[i - 1]->body : code)
      if (node->kind == NODE_CALL && node->function && is_unseen(call_kind(node)))
        *APPEND(*called) = node->function;
}

/* The functions without a body that loops for a GPU reach, perhaps several times. */
static function_list called_elsewhere(struct unit *unit) {
  construct_list all = find_constructs(unit);
  function_list called = {0};
  EACH (loop, all)
    if (shares_loop(*loop)) add_calls(&called, (*loop)->statement);
  EACH (pragma, unit->pragmas)
    if ((*pragma)->node && is_parallel(pragma_kind(*pragma)) &&
        !find_clause(&(*pragma)->syntax, CLAUSE_ON))
      add_calls(&called, (*pragma)->node);
  return called;
}

static const struct function *untried_function(struct unit *unit, struct map *tried) {
  function_list wanted = called_elsewhere(unit);
  EACH (function, wanted)
    if (strcmp((*function)->name, (*function)->symbol) == 0 &&
        set_add(tried, intern((*function)->name)))
      return *function;
  return NULL;
}

/* One function at a time, so that one which does not parse here costs no other. */
struct unit *with_imports(const struct input *input, struct unit *unit) {
  LIST(struct file_scope) others = {0};
  struct map tried = {0};
  EACH (other, input->others) *APPEND(others) = read_file_scope(*other);
  for (const struct function *wanted; (wanted = untried_function(unit, &tried));) {
    struct file_scope own = others.count ? read_file_scope(unit->source) : (struct file_scope){0};
    const char *more =
        wanted->kind == CALL_FOREIGN ? library_body(&unit->source, wanted->name) : NULL;
    EACH (other, others)
      if (!more && wanted->kind == CALL_EXTERNAL) more = import_function(&own, other, wanted->name);
    if (!more) continue;
    const char *text = format("%s%s", unit->source.text, more);
    struct unit *larger = parsed(input, text, strlen(text));
    /* Clang does not know all types that the C library declares functions for. */
    bool has_errors = !larger->is_parsed;
    EACH (error, larger->parse_errors)
      has_errors |= error->offset >= unit->source.size && !line_at(larger, error->offset)->system;
    if (!has_errors) unit = larger;
  }
  return unit;
}

bool calls_other_files(struct unit *unit) {
  function_list called = called_elsewhere(unit);
  EACH (function, called)
    if ((*function)->kind == CALL_EXTERNAL) return true;
  return false;
}
