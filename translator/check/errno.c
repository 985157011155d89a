/* A loop runs in order if the program reads the `errno` that it leaves. Each thread has its own,
 * and a GPU has none. */
#include "analysis/liveness.h"
#include "rules.h"

#include <string.h>

static bool calls_foreign(const struct node *node, const char *name) {
  return is_kind(node, NODE_CALL) && call_kind(node) == CALL_FOREIGN &&
         strcmp(node->function->name, name) == 0;
}

static bool is_errno(const struct node *lvalue) {
  return lvalue->kind == NODE_ELEMENT && calls_foreign(child(lvalue, 0), "__errno_location");
}

static bool may_set_errno(const struct node *node) {
  if (node->kind != NODE_CALL) return node->kind == NODE_ASSIGN && is_errno(child(node, 0));
  if (!calls_library(node)) return !is_errno(node->parent);
  const struct library_function *library = node->function->library;
  return is_floating(node->type) && (library->costly || strstr(library->name, "sqrt"));
}

static bool replaces_errno(const struct node *node) {
  return may_set_errno(node) && (node->kind != NODE_CALL || call_kind(node) != CALL_PRINT);
}

static const struct node *first_read(const struct node *from, const struct node *body,
                                     struct map *seen);

/* The node itself, or a read in the function that it calls; else null. */
static const struct node *read_by(const struct node *node, struct map *seen) {
  if (node->kind == NODE_LOAD && is_errno(child(node, 0))) return node;
  bool calls_visible = node->kind == NODE_CALL && call_kind(node) == CALL_VISIBLE;
  return calls_visible && set_add(seen, node->function)
             ? first_read(node->function->body, node->function->body, seen)
             : NULL;
}

/* In the order of the text, unless something sets it first. */
static const struct node *first_read(const struct node *from, const struct node *body,
                                     struct map *seen) {
  for (const struct node *node = from; node; node = next_live(node, body)) {
    const struct node *read = read_by(node, seen);
    if (read || replaces_errno(node)) return read;
  }
  return NULL;
}

static const struct node *read_in_function(const struct nest *nest) {
  struct map reads = {0}, writes = {0};
  EACH_NODE (node, nest->function->body) {
    if (in_range(nest->range, offset_of(node))) continue;
    if (read_by(node, &(struct map){0}))
      set_add(&reads, node);
    else if (replaces_errno(node))
      set_add(&writes, node);
  }
  return reads.count ? unwritten_read(nest, &reads, &writes) : NULL;
}

/* By a function that has just called the loop's. */
static const struct node *read_by_caller(const struct nest *nest) {
  EACH (caller, nest->unit->functions)
    EACH_NODE (call, (*caller)->names_errno ? (*caller)->body : NULL) {
      if (call->kind != NODE_CALL || call->function != nest->function) continue;
      const struct node *body = (*caller)->body;
      const struct node *read = first_read(next_live_after(call, body), body, &(struct map){0});
      if (read) return read;
    }
  return NULL;
}

/* A function that reports its own errors there, as in `errno = EINVAL`, hands on no others. */
static bool sets_errno_itself(const struct nest *nest) {
  EACH_NODE (node, nest->function->body)
    if (!in_range(nest->range, offset_of(node)) && replaces_errno(node) && !calls_library(node) &&
        !(node->kind == NODE_CALL && call_kind(node) == CALL_VISIBLE) &&
        !(node->kind == NODE_ASSIGN && has_value(child(node, 1), 0)))
      return true;
  return false;
}

void check_errno(struct nest *nest) {
  bool is_set = false, is_named = false;
  EACH_NODE (node, nest->body) is_set |= may_set_errno(node);
  EACH (function, nest->unit->functions) is_named |= (*function)->names_errno;
  if (!is_set || !is_named) return;
  const struct node *read = read_in_function(nest);
  if (!read && !sets_errno_itself(nest)) read = read_by_caller(nest);
  if (read)
    run_in_order(nest, read, "this reads the 'errno' that the loop leaves",
                 "test the results in the body instead, and collect a flag with reduce(||: ...)");
}
