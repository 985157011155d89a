/* A work array that an iteration takes from malloc and frees again becomes a local array, which a
 * GPU keeps in scratch memory. */
#include "forms.h"

struct allocation {
  const struct node *call, *value, *statement;
  const struct variable *pointer;
};

static bool read_allocation(const struct node *call, struct allocation *found) {
  const struct node *value = call;
  while (value->parent->kind == NODE_CAST) value = value->parent;
  const struct node *user = value->parent;
  const struct variable *pointer = user->kind == NODE_DECLARE  ? user->variable
                                   : user->kind == NODE_ASSIGN ? named_variable(child(user, 0))
                                                               : NULL;
  *found = (struct allocation){call, value, user->parent, pointer};
  return pointer && is_pointer(pointer->type) && !is_void(pointer->type->element) &&
         !found->statement->type && is_kind(found->statement->parent, NODE_BLOCK);
}

static bool frees(const struct node *statement, const struct variable *pointer) {
  const struct node *call = expression_of(statement);
  return is_call_of(call, "free") && named_variable(without_casts(argument(call, 0))) == pointer;
}

/* The statements that free it. Each way out of its block must pass one, or else the array might be
 * meant to live on. */
static node_list releases_of(const struct allocation *allocation) {
  const struct node *block = allocation->statement->parent, *last = NULL;
  struct range rest = {allocation->statement->range.end, block->range.end};
  node_list releases = {0}, none = {0}, jumps = crossing_jumps(block);
  EACH_NODE (node, block) {
    if (node->type || !in_range(rest, offset_of(node)) || !frees(node, allocation->pointer))
      continue;
    *APPEND(releases) = node;
    if (node->parent == block) last = node;
  }
  if (!last || is_changed_in(allocation->pointer, (struct range){rest.begin, offset_of(last)}))
    return none;
  EACH (jump, jumps)
    if (in_range((struct range){rest.begin, offset_of(last)}, offset_of(*jump)) &&
        !has_node(releases, child((*jump)->parent, (*jump)->slot - 1)))
      return none;
  return releases;
}

/* The pointer gets its value only after the statement. */
static bool is_used_at_once(const struct allocation *allocation) {
  return mentions_in(allocation->pointer,
                     (struct range){allocation->value->range.end, allocation->statement->range.end})
      .count;
}

static bool rewrite_allocation(const struct form *form, const struct node *call) {
  struct allocation allocation;
  struct text bytes = {0};
  if (!read_allocation(call, &allocation) || is_used_at_once(&allocation)) return false;
  node_list releases = releases_of(&allocation);
  EACH_ARGUMENT (factor, call) {
    if (!is_pure(form->unit, factor)) return false;
    text_add(&bytes, "(%s) * ", code_of(form->unit, factor));
  }
  if (!releases.count) return false;
  const char *name = allocation.pointer->name, *array = format("kpar_rw_work%zu", offset_of(call));
  edit_replace(form->edits, allocation.value->range, "0");
  edit_after(form->edits, allocation.statement->range.end,
             format("__typeof__(*%s) %s[%s1UL / sizeof *%s + 1] __attribute__((__aligned__(16))); "
                    "%s = %s;\n%s",
                    name, array, text_string(&bytes), name, name, array,
                    is_call_of(call, "calloc")
                        ? format("__builtin_memset(%s, 0, sizeof %s);\n", array, array)
                        : ""));
  EACH (release, releases) edit_replace(form->edits, (*release)->range, ";");
  return true;
}

bool rewrite_allocations(const struct form *form) {
  bool has_any = false;
  EACH_NODE (node, form->unit->options.cuda && !runs_on_host(form->nest) ? form->nest->body : NULL)
    if (is_call_of(node, "malloc") || is_call_of(node, "calloc"))
      has_any |= rewrite_allocation(form, node);
  return has_any;
}
