/* The variables, functions and directives that the tree refers to. */
#ifndef KPAR_IR_PROGRAM_H
#define KPAR_IR_PROGRAM_H

#include "language/directive.h"
#include "language/library.h"
#include "node.h"
#include "support/map.h"

struct variable {
  const char *name;
  const struct type *type; /* the most complete that the file gives it */
  size_t offset;           /* of its name, where it is first declared */
  size_t alignment;
  struct function *function; /* that declares it; null at file scope */
  bool is_static;            /* it has static or thread storage */
  bool is_external, is_thread_local, is_register, is_over_aligned;
  bool has_file_scope; /* some declaration of it has */
  bool has_cleanup;
  bool is_hidden;    /* the user did not declare it */
  bool is_extent;    /* see struct type */
  bool is_generated; /* device code spells its name as it is */

  struct node *initialiser; /* of a local one */
  struct node *table;       /* its value, if that is only numbers and strings; see is_table */
  bool is_sized_by_value;   /* an array whose length its initialiser gives */
  struct range spelled;     /* its name, in its declaration */
  size_t declarator_end;
  size_t statement_end; /* of a function's static variable: of its declaration */
  bool may_be_padded;   /* a static one that leaves its place to the compiler */
  bool starts_as_zeros, is_padded;
  bool is_deduced; /* by `auto` or `__auto_type` */

  /* What the whole file does with it; see find_uses. */
  node_list mentions;
  bool is_assigned, is_address_taken, is_in_clause;
  bool is_named_elsewhere; /* by a static initialiser, or by code that is not in the tree */
  bool is_shared_global;   /* device functions get its address, not its value */
  bool is_thread_private;  /* by `omp threadprivate`, active or not */

  const struct pragma *scratch; /* the directive before its declaration */
  const struct target *partial; /* it stands for a partial result of this */
};
typedef LIST(struct variable *) variable_list;

enum call_kind {
  CALL_INDIRECT,
  CALL_VISIBLE,  /* its body is in this file */
  CALL_EXTERNAL, /* another file must mark it `kpar function` */
  CALL_FOREIGN,  /* of the system, and not for a GPU */
  CALL_LIBRARY,
  CALL_PRINT, /* its arguments are a stream's number, a format and the values */
  CALL_CHECK, /* one of kpar's own has failed */
  CALL_ASSERT,
  CALL_EXIT,
  CALL_ABORT,
  CALL_FENCE,
  CALL_NOTHING
};

struct function {
  const char *name, *symbol;
  enum call_kind kind;
  const struct library_function *library;
  const struct type *result;
  variable_list parameters;
  struct node *body; /* null unless the file defines it */
  struct range range;
  size_t offset; /* of its name */
  bool is_variadic, is_declared_pure, returns_twice, never_returns;
  bool is_offered;     /* other files can call this definition */
  bool is_exported;    /* by `kpar function` */
  bool is_replaceable; /* the linker or the loader may choose another definition */
  bool has_directives, names_errno;
  bool is_recursive; /* as far as add_callees has seen */
  const struct semantics *semantics;

  struct liveness *liveness;
  struct analysis *analysis; /* of its whole body, if anything has asked */
  struct device_code *device;
};
typedef LIST(struct function *) function_list;

/* One `#pragma kpar`. Expression number n of its syntax is child n of its node. */
struct pragma {
  struct directive syntax;
  LIST(struct word) words; /* after `kpar`, with the macros in clauses expanded */
  struct range line;
  size_t offset;
  bool is_borrowed;  /* an `omp atomic` or `acc atomic`, which counts where a kernel reaches it */
  struct node *node; /* null if it stands where none can */
  struct nest *nest; /* of a parallel one that passed its checks */
};

/* variables.c */

static inline bool is_local(const struct variable *variable) { return !variable->is_static; }
/* Of a padded one. */
static inline const char *section_of(const struct variable *variable) {
  return format("%s.kpar.%zu", variable->starts_as_zeros ? ".bss" : ".data", variable->offset);
}
struct variable *new_variable(const char *name, const struct type *type, size_t offset);
struct variable *generated_variable(const char *name, const struct type *type);

/* A variable-size type keeps the size that it had when it was declared, which only sizeof tells.
 * Gives each extent in the type a host expression, from one for an object of that type. */
void name_extents(struct map *texts, const struct type *type, const char *object);

/* Lists the mentions of variables in a function's body, and notes what they do. */
void find_uses(const struct node *body);

/* The node that uses the storage which this lvalue is, or is a part of: a load, a store, an
 * address, or the decay of an array that is not subscripted at once. */
struct node *use_of(const struct node *lvalue);
static inline bool takes_address(const struct node *use) {
  return use->kind == NODE_ADDRESS || use->kind == NODE_DECAY;
}

/* Whether it is a local variable that never gets a new value; and then its initialiser, or null. */
bool keeps_its_value(const struct variable *variable);
struct node *lasting_value(const struct variable *variable);

/* The lvalue, or the pointer, from which one subscript or member leads to this; null at the end. */
struct node *step_back(const struct node *lvalue);
bool follows_pointer(const struct node *lvalue);        /* in its last step */
struct variable *storage_of(const struct node *lvalue); /* null if it lies behind a pointer */
struct variable *root_of(const struct node *lvalue);    /* where its way starts; may be null */
size_t pointers_to(const struct node *lvalue);          /* how many its way follows */
bool is_addressable(const struct node *lvalue); /* by a pointer of its type; a bit-field's struct */

/* Of a scalar through a pointer or a subscript, of which a device may hold the only current copy.
 */
bool is_memory_load(const struct node *node);

/* pragma.c */

static inline enum directive_kind pragma_kind(const struct pragma *pragma) {
  return pragma->syntax.kind;
}
static inline bool is_directive(const struct node *node, enum directive_kind kind) {
  return is_kind(node, NODE_DIRECTIVE) && pragma_kind(node->pragma) == kind;
}
static inline struct node *governed(const struct pragma *pragma) { return child(pragma->node, 0); }
static inline struct node *clause_expression(const struct pragma *pragma, expression_id id) {
  return id ? child(pragma->node, id) : NULL;
}
struct node *clause_value(const struct pragma *pragma, enum clause_kind kind);
struct node *without_hints(const struct node *statement);

/* The text of an expression; "0" for none. */
const char *clause_text(const struct pragma *pragma, expression_id id);
const char *item_text(const struct pragma *pragma, const struct item *item);
const char *words_text(const struct word *first, const struct word *last);
bool needs_space(const struct word *word); /* before it */

/* calls.c */

static inline enum call_kind call_kind(const struct node *call) {
  return call->function ? call->function->kind : CALL_INDIRECT;
}
static inline bool is_unseen(enum call_kind kind) {
  return kind <= CALL_FOREIGN && kind != CALL_VISIBLE;
}
static inline bool calls_library(const struct node *node) {
  return node->kind == NODE_CALL && call_kind(node) == CALL_LIBRARY;
}
static inline struct node *argument(const struct node *call, size_t number) {
  return live_child(call, number + 1);
}
size_t argument_count(const struct node *call);
struct function *named_function(const struct node *node);

/* The functions that a piece of code reaches, each with one chain of calls that leads to it. */
struct callees {
  function_list visible, external;
  struct map callers; /* by function: the first node that names it */
  unsigned kinds;     /* a bit for each enum call_kind */
  bool recursive, costly, replaceable;
};
void add_callees(struct callees *callees, const struct node *code);
static inline bool calls(const struct callees *callees, enum call_kind kind) {
  return callees->kinds & 1U << kind;
}
static inline bool calls_unseen(const struct callees *callees) {
  return calls(callees, CALL_INDIRECT) || calls(callees, CALL_EXTERNAL) ||
         calls(callees, CALL_FOREIGN) || callees->replaceable;
}

#endif
