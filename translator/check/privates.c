/* The variables that a `private` clause names. Each starts without a value and loses its last one,
 * so a read that surely meets either is refused. */
#include "analysis/liveness.h"
#include "rules.h"

bool is_inner_private(const struct nest *nest, const struct node *name) {
  if (!root_of(name) || !root_of(name)->is_in_clause) return false;
  for (const struct node *outer = name; outer && outer != nest->body->parent;
       outer = outer->parent) {
    if (outer->kind != NODE_DIRECTIVE) continue;
    private_list privates = named_privates(outer->pragma);
    EACH (own, privates)
      if (own->variable && own->variable == root_of(name)) return true;
  }
  return false;
}

static const char *private_problem(const struct nest *nest, const struct private_variable *own) {
  const struct type *type = own->variable->type;
  bool written = false, named = false;
  if (find_private(nest, own->variable)) return "is named twice";
  if (own->count && !(is_pointer(type) && type->element->size))
    return "is not a pointer to elements of a fixed size";
  if (type->is_incomplete) return "has no known size";
  if (!own->count && innermost_element(type)->is_const)
    return "is const, and its copy would have no value; remove it from the clause";
  EACH_NODE (node, nest->body) {
    if (node->kind != NODE_VARIABLE || node->variable != own->variable) continue;
    named = true;
    written |= use_of(node)->kind != NODE_LOAD;
  }
  if (own->count || written || !named) return NULL;
  if (!is_pointer(type))
    return "is never written in the body, so its copy would have no value; remove it from the "
           "clause";
  return format("is a pointer that the body never sets; to give each iteration its own elements, "
                "name a section such as %s[0:COUNT]",
                own->variable->name);
}

void read_privates(struct nest *nest) {
  private_list privates = named_privates(nest->pragma);
  EACH (own, privates) {
    if (own->variable && is_index(nest, own->variable)) continue;
    const char *problem = own->variable ? private_problem(nest, own) : NULL;
    if (!own->variable)
      error_at(nest->unit, offset_of(own->named),
               "'private' takes variables; copy this to one before the loop, and use that");
    else if (problem)
      error_at(nest->unit, offset_of(own->named), "the private variable '%s' %s",
               own->variable->name, problem);
    else
      *APPEND(nest->privates) = *own;
  }
}

static bool is_private_scalar(const struct private_variable *own) {
  return !own->count && is_scalar(own->variable->type);
}

/* Whether one of the first so many accesses may give a value to what the read reads. */
static bool may_be_set(const struct nest *nest, struct location *memory, const struct access *read,
                       size_t count) {
  for (size_t i = 0; i < count; i++) {
    const struct access *store = nest->analysis->accesses.items[i];
    bool sets =
        store->is_unseen ? store->kind & ACCESS_WRITE : (store->kind & KPAR_USED) == ACCESS_WRITE;
    if (sets && is_access_to(nest->analysis, store, memory) &&
        (store->is_unseen || overlap_of(store, read) != OVERLAP_NONE))
      return true;
  }
  return false;
}

/* Whether its only store is under an `if` that differs from one iteration to the next. */
static bool is_set_by_some(const struct nest *nest, struct location *memory) {
  const struct access *only = NULL;
  EACH (access, nest->analysis->accesses) {
    if (!((*access)->kind & ACCESS_WRITE) || !is_access_to(nest->analysis, *access, memory))
      continue;
    if (only || (*access)->is_unseen || is_in_loop(*access)) return false;
    only = *access;
  }
  const struct scope *scope = only ? only->position->scope : NULL;
  return scope && scope->node->kind == NODE_IF && variance_of(scope->tested) & VARIES;
}

/* A read in the body that every iteration reaches, and some before any write. */
static const struct node *surely_unset_read(const struct nest *nest,
                                            const struct private_variable *own) {
  struct analysis *analysis = nest->analysis;
  struct location *memory = private_memory(analysis, own);
  /* A called function that names it has an error of its own. */
  if (!memory || (own->variable->is_static && nest->callees.visible.count)) return NULL;
  const struct node *first =
      is_private_scalar(own) && nest->loops.count ? read_in_body(nest, own->variable) : NULL;
  for (size_t i = 0; i < analysis->accesses.count; i++) {
    const struct access *read = analysis->accesses.items[i];
    if (!(read->kind & ACCESS_READ) || !read->lvalue || is_in_call(read) || is_conditional(read) ||
        (is_private_scalar(own) && read->node != first) || !is_access_to(analysis, read, memory) ||
        variable_at(read->address) != own->variable)
      continue;
    if (!may_be_set(nest, memory, read, first ? i : analysis->accesses.count) ||
        (first && is_set_by_some(nest, memory)))
      return read->lvalue;
  }
  return NULL;
}

/* The two analyses have their own terms, but offsets in one variable can be compared. */
static bool is_changed_by_body(const struct nest *nest, const struct private_variable *own,
                               const struct access *read) {
  struct location *memory = private_memory(nest->analysis, own);
  bool has_offset = read->lvalue && read->bytes && root_of(read->lvalue) == own->variable;
  EACH (each, nest->analysis->accesses) {
    const struct access *store = *each;
    if (!(store->kind & ACCESS_WRITE) || !is_access_to(nest->analysis, store, memory)) continue;
    struct interval at = store->address.bounds, wanted = read->address.bounds;
    if (!has_offset || !store->bytes || variable_at(store->address) != own->variable ||
        (at.low < wanted.high + read->bytes && wanted.low < at.high + store->bytes))
      return true;
  }
  return false;
}

static bool is_outside_section(const struct nest *nest, const struct private_variable *own,
                               const struct access *read) {
  if (!own->count || !read->lvalue || root_of(read->lvalue) != own->variable) return false;
  wide size = own->variable->type->element->size;
  struct interval first = value_before(nest->analysis, own->first).bounds;
  wide end = first.high + value_before(nest->analysis, own->count).bounds.high;
  return read->address.bounds.high < first.low * size || read->address.bounds.low >= end * size;
}

/* Code after the loop may fill an array again in many ways, so only a read that no write at all can
 * precede counts. */
static const struct node *stale_element(const struct nest *nest,
                                        const struct private_variable *own) {
  struct analysis *whole = analyse_function(nest->unit, nest->function);
  struct location *memory = private_memory(whole, own);
  struct map reads = {0}, writes = {0};
  if (!memory || !private_memory(nest->analysis, own)) return NULL;
  EACH (each, whole->accesses) {
    const struct access *access = *each;
    bool is_to_it = is_access_to(whole, access, memory);
    if (access->kind & ACCESS_WRITE) {
      if (is_to_it || (memory->outside && !variable_at(access->address)))
        set_add(&writes, access->site);
    } else if (is_to_it && !access->is_unseen && !(is_in_call(access) && is_conditional(access)) &&
               !is_outside_section(nest, own, access) && is_changed_by_body(nest, own, access)) {
      set_add(&reads, access->site);
    }
  }
  EACH_NODE (node, nest->function->body)
    if (node->kind == NODE_DECLARE && node->variable == own->variable) set_add(&writes, node);
  return reads.count ? unwritten_read(nest, &reads, &writes) : NULL;
}

void check_private_values(const struct nest *nest) {
  EACH (own, nest->privates) {
    const char *name = own->variable->name;
    const struct node *read = surely_unset_read(nest, own);
    if (read)
      add_note(error_at(nest->unit, offset_of(read),
                        "each iteration's own '%s' starts without a value; set it first in the "
                        "body, or %s",
                        name,
                        is_pointer(read->type) ? "declare what it points to there"
                                               : "keep a total with 'reduce'"),
               nest->offset, "made private here");
    read =
        is_private_scalar(own) ? read_after(nest, own->variable, false) : stale_element(nest, own);
    if (read)
      add_note(error_at(nest->unit, offset_of(read),
                        "'%s' is private in the loop, so its last value does not reach this line; "
                        "compute it again here, or keep it with 'reduce'",
                        name),
               nest->offset, "made private here");
  }
}
