/* Checks what node.h says of the tree, so that a pass which breaks it is found at once. */
#include "unit.h"

/* A letter for each slot: a `v`alue, an `l`value, `a`ny expression, an `i`nitialiser or a
 * `s`tatement, and `x` for whatever. A capital may be null, and `*` repeats the letter before it.
 */
static const char *const slots[] = {
    [NODE_VARIABLE] = "",       [NODE_ELEMENT] = "vVV",      [NODE_MEMBER] = "a",
    [NODE_HALF] = "a",          [NODE_STRING] = "",          [NODE_LITERAL] = "i",
    [NODE_FUNCTION] = "",       [NODE_CONSTANT] = "",        [NODE_LOAD] = "l",
    [NODE_ADDRESS] = "a",       [NODE_DECAY] = "a",          [NODE_CAST] = "v",
    [NODE_UNARY] = "v",         [NODE_BINARY] = "vvV",       [NODE_ASSIGN] = "lv",
    [NODE_UPDATE] = "lVV",      [NODE_CHOICE] = "vvv",       [NODE_CALL] = "V*",
    [NODE_ATOMIC] = "vV*",      [NODE_SEQUENCE] = "X*",      [NODE_LIST] = "I*",
    [NODE_ITEM] = "i",          [NODE_OTHER] = "X*",         [NODE_INDEX] = "VVV",
    [NODE_NOTE_NAN] = "v",      [NODE_EVALUATE] = "a",       [NODE_BLOCK] = "S*",
    [NODE_DECLARATIONS] = "S*", [NODE_DECLARE] = "IV",       [NODE_IF] = "vsS",
    [NODE_FOR] = "SVSs",        [NODE_WHILE] = "SvSs",       [NODE_DO] = "SvSs",
    [NODE_SWITCH] = "vs",       [NODE_CASE] = "VVs",         [NODE_LABEL] = "s",
    [NODE_GOTO] = "V",          [NODE_BREAK] = "",           [NODE_CONTINUE] = "",
    [NODE_RETURN] = "V",        [NODE_DIRECTIVE] = "sA*",    [NODE_ATOMICALLY] = "s",
    [NODE_MERGE] = "x",         [NODE_INITIALISE] = "i",     [NODE_FINAL] = "s",
    [NODE_BOUNDS] = "X*",       [NODE_PARALLEL] = "s",       [NODE_STEP] = "s",
    [NODE_BY_LANES] = "vsss",   [NODE_BY_TILES] = "vsssssS", [NODE_BINNED] = "lv",
    [NODE_BARRIER] = ""};

static bool fits(const struct node *node, char letter) {
  if (!node) return letter < 'a';
  if (node->is_broken || (node->is_dead && node->kind == NODE_OTHER)) return true;
  switch (letter | ' ') {
  case 'v': return node->type && (!node->is_lvalue || is_void(node->type));
  case 'l': return node->type && node->is_lvalue;
  case 'i': return node->type && (!node->is_lvalue || is_array(node->type));
  case 'a': return node->type;
  case 's': return !node->type;
  default: return letter == 'x' || letter == 'X';
  }
}

static const char *slot_fault(const struct node *node) {
  const char *letter = slots[node->kind];
  for (size_t slot = 0; slot < node->children.count || (*letter && letter[1] != '*'); slot++) {
    const struct node *part = child(node, slot);
    if (part && (part->parent != node || part->slot != slot))
      return format("has a part in slot %zu that lies elsewhere", slot);
    if (!fits(part, *letter)) return format("has the wrong kind of part in slot %zu", slot);
    if (*letter && letter[1] != '*') letter++;
  }
  return NULL;
}

static const char *type_fault(const struct node *node) {
  const struct node *first = child(node, 0);
  if (node->kind != NODE_OTHER && node->kind != NODE_MERGE &&
      (node->kind < NODE_EVALUATE) != (node->type != NULL))
    return node->type ? "has a type" : "has no type";
  if (node->kind == NODE_ELEMENT && !is_pointer(first->type)) return "follows no pointer";
  if (node->kind == NODE_MEMBER && first->type->record != node->field->record)
    return "is of another record";
  return node->kind == NODE_CONSTANT && !node->is_constant ? "has no value" : NULL;
}

struct device_rules {
  const struct kernel *kernel;
  struct map declared;
};

static bool may_be_named(const struct device_rules *rules, const struct variable *variable) {
  return map_get(&rules->declared, variable) || argument_for(rules->kernel, variable) ||
         variable->is_static || variable->is_generated || variable->is_extent || variable->table;
}

static const char *device_fault(const struct node *node, struct device_rules *rules) {
  if (node->is_dead || node->kind == NODE_DIRECTIVE) return "is left in device code";
  if (node->kind == NODE_DECLARE) set_add(&rules->declared, node->variable);
  if (node->kind == NODE_STEP && node->step->once && find_kind(node, NODE_BARRIER))
    return "has a barrier that one thread runs";
  return node->kind == NODE_VARIABLE && !may_be_named(rules, node->variable)
             ? "is neither declared nor passed"
             : NULL;
}

/* `rules` is null for the code as the user wrote it. */
static struct note tree_fault(const struct node *root, struct device_rules *rules) {
  EACH_IN_TEXT (node, root) {
    const char *fault = slot_fault(node);
    if (!fault) fault = type_fault(node);
    if (!fault && rules) fault = device_fault(node, rules);
    if (fault)
      return (struct note){offset_of(node), format("this '%s' %s", kind_name(node->kind), fault)};
  }
  return (struct note){0};
}

static struct note kernel_fault(const struct kernel *kernel) {
  return tree_fault(kernel->code.body, &(struct device_rules){.kernel = kernel});
}

struct note verify_unit(const struct unit *unit) {
  struct note fault = {0};
  EACH (function, unit->functions)
    if (!fault.text) fault = tree_fault((*function)->body, NULL);
  EACH (function, unit->device_functions) {
    struct device_rules rules = {0};
    EACH (parameter, (*function)->parameters) set_add(&rules.declared, *parameter);
    if (!fault.text) fault = tree_fault((*function)->device->body, &rules);
  }
  EACH (kernel, unit->kernels) {
    if (!fault.text) fault = kernel_fault(*kernel);
    EACH (schedule, (*kernel)->schedules)
      if (!fault.text) fault = kernel_fault((*schedule)->kernel);
    if (!fault.text && (*kernel)->watched_schedule)
      fault = kernel_fault((*kernel)->watched_schedule->kernel);
  }
  return fault;
}
