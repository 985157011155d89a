/* The tree of a function: its statements and expressions, typed, with their places in the source.
 *
 * It is C with nothing left unsaid. Reading an lvalue is a node, and so is every conversion; `p->m`
 * is the member of an element; the size of a variable-length array is a hidden variable. Children
 * have fixed slots, listed beside each kind, and one in brackets may be null. Code that cannot run,
 * such as a constant false branch, stays in the tree, marked dead; so do the operands of `sizeof`
 * and the like, after a node's own slots. */
#ifndef KPAR_IR_NODE_H
#define KPAR_IR_NODE_H

#include "language/source.h"
#include "type.h"

__extension__ typedef __int128 wide;

enum node_kind {
  /* These name objects. A member of a value is a value. */
  NODE_VARIABLE,
  NODE_ELEMENT, /* pointer, [subscript], [scale] */
  NODE_MEMBER,  /* record */
  NODE_HALF,    /* number; `op` is OP_REAL or OP_IMAGINARY */
  NODE_STRING,
  NODE_LITERAL, /* initialiser; a compound literal, which is stored in `variable` */
  NODE_FUNCTION,

  /* Values. A scale is the extent of the variable-size arrays that a pointer steps over. */
  NODE_CONSTANT,
  NODE_LOAD,     /* lvalue */
  NODE_ADDRESS,  /* lvalue */
  NODE_DECAY,    /* array or function */
  NODE_CAST,     /* value */
  NODE_UNARY,    /* value */
  NODE_BINARY,   /* left, right, [scale] */
  NODE_ASSIGN,   /* lvalue, value */
  NODE_UPDATE,   /* lvalue, [operand], [scale]; without an operand it is ++ or -- */
  NODE_CHOICE,   /* condition, if true, if false */
  NODE_CALL,     /* [pointer to the function], arguments... */
  NODE_ATOMIC,   /* pointer, [order], [value], [second value], ...; `text` names the builtin */
  NODE_SEQUENCE, /* statements..., and last the value unless the type is void */
  NODE_LIST,     /* items...; what they leave out is zero */
  NODE_ITEM,     /* initialiser, for `field` or else for element number `integer` */
  NODE_OTHER,    /* parts...; what kpar does not know. It is a statement if it has no type. */
  /* In device code. An index is that of `loop` in this iteration; if postfix, after the loop; and
   * without a first value, it says whether the loop was reached. */
  NODE_INDEX,    /* [first value], none, [scale] */
  NODE_NOTE_NAN, /* value; sets `variable` if the value is a NaN */

  /* Statements. */
  NODE_EVALUATE,     /* value */
  NODE_BLOCK,        /* statements... */
  NODE_DECLARATIONS, /* declares...; those of one declaration, with no scope of their own */
  NODE_DECLARE,      /* [initialiser], [bytes, if they are variable] */
  NODE_IF,           /* condition, then, [else] */
  NODE_FOR,          /* [start], [condition], [step], body */
  NODE_WHILE,        /* the same slots */
  NODE_DO,           /* the same slots */
  NODE_SWITCH,       /* value, body */
  NODE_CASE,         /* [first value], [last value], statement */
  NODE_LABEL,        /* statement */
  NODE_GOTO,         /* `label` is null if it is computed */
  NODE_BREAK,
  NODE_CONTINUE,
  NODE_RETURN,    /* [value] */
  NODE_DIRECTIVE, /* statement, the expressions of its clauses... */

  /* Statements of device code, which passes make. */
  NODE_ATOMICALLY, /* update */
  NODE_MERGE,      /* update, of an element of `target`; a void value, if the update is one */
  NODE_INITIALISE, /* initialiser, for a `variable` that is already declared */
  NODE_FINAL,      /* statement; runs only in a scan's last pass */
  NODE_BOUNDS,     /* for each loop of `nest`: its first value, declared, its bound, [its step] */
  NODE_PARALLEL,   /* body; the iterations of `nest`, spread over a group of threads */
  NODE_STEP,       /* statement; see struct step */
  NODE_BY_LANES,   /* trips, fetch, compute, fold; see struct stages */
  NODE_BY_TILES,   /* trips, fetch a row, step, start, fetch a column, finish, [aside] */
  NODE_BINNED,     /* lvalue, amount; an atomic sum that may wait in shared memory */
  NODE_BARRIER
};

enum operation {
  OP_NONE,
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_REMAINDER,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
  OP_LESS,
  OP_GREATER,
  OP_AT_MOST,
  OP_AT_LEAST,
  OP_EQUAL,
  OP_UNEQUAL,
  OP_BOTH,
  OP_EITHER,
  OP_COMMA,
  OP_NEGATE,
  OP_PLUS,
  OP_COMPLEMENT,
  OP_NOT,
  OP_REAL,
  OP_IMAGINARY
};

/* The slots of a loop, and of the nodes that may have a scale. */
enum { LOOP_START, LOOP_CONDITION, LOOP_STEP, LOOP_BODY };
enum { SCALE = 2 };

struct label {
  const char *name;
  size_t offset;
};

/* A token of a directive. */
struct word {
  const char *text;
  size_t offset;
};

/* A string's code units, without the null character at its end. */
struct string {
  const char *bytes;
  size_t length, width;
};

typedef LIST(struct node *) node_list;

struct node {
  enum node_kind kind;
  enum operation op;
  const struct type *type; /* null for a statement */
  struct range range;
  struct node *parent;
  node_list children;
  unsigned slot; /* among its parent's children */

  bool is_lvalue, is_dead, is_parenthesised;
  bool is_implicit;  /* a cast that the user did not write, or the element in `p->m` */
  bool is_postfix;   /* a store whose value is the old one */
  bool is_broken;    /* Clang could not read it */
  bool is_invariant; /* a load of memory that the kernel never writes */
  bool is_constant;
  union { /* the value, if it is constant */
    wide integer;
    struct {
      double real, imaginary;
    } number;
    size_t header_end; /* of a `for`: the offset after its `)` */
  };

  union {
    struct variable *variable;
    const struct field *field;
    struct function *function;      /* of a direct call too */
    const struct type *computed_as; /* of an update: the type of its left operand, converted */
    const struct label *label;
    const struct string *string;
    const char *text;
    const struct pragma *pragma;
    struct nest *nest;
    const struct loop *loop;
    const struct target *target;
    struct step *step;
    struct stages *stages;
    const struct hints *hints; /* of a loop in device code */
  };
  const char *gpu_problem; /* why a GPU cannot run it, with the remedy; usually null */
  const struct word *first_word, *last_word; /* of an expression in a clause */
};

/* Building. */

struct node *new_node(enum node_kind kind, const struct type *type, struct range range);
struct node *add_child(struct node *parent, struct node *child); /* returns the child */
void set_child(struct node *parent, size_t slot, struct node *child);
struct node *wrap(enum node_kind kind, const struct type *type, struct node *child);
struct node *copy_node(const struct node *node); /* without its children */
struct node *name_of(struct variable *variable, struct range range);
struct node *load_of(struct node *lvalue);
struct node *integer_constant(const struct type *type, wide value, struct range range);
struct node *binary(enum operation op, const struct type *type, struct node *left,
                    struct node *right);
struct node *assignment(struct node *lvalue, struct node *value); /* as a statement */
struct node *declaration(struct variable *variable, struct node *initialiser, struct range range);

/* Walking. */

static inline struct node *child(const struct node *node, size_t slot) {
  return slot < node->children.count ? node->children.items[slot] : NULL;
}

static inline struct node *live_child(const struct node *node, size_t slot) {
  struct node *found = child(node, slot);
  return found && !found->is_dead ? found : NULL;
}

/* The first live child from this slot on. */
struct node *live_child_from(const struct node *node, size_t slot);

/* In preorder, within `root`. */
struct node *next_live(const struct node *node, const struct node *root);
struct node *next_in_text(const struct node *node, const struct node *root);
struct node *next_live_after(const struct node *node, const struct node *root); /* and its parts */

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator. */
#define EACH_CHILD(each, parent)                                                                   \
  for (struct node *each = live_child_from(parent, 0); each;                                       \
       each = live_child_from(parent, each->slot + 1))
#define EACH_ARGUMENT(each, call)                                                                  \
  for (struct node *each = live_child_from(call, 1); each;                                         \
       each = live_child_from(call, each->slot + 1))
/* All that can run, and all the text. The root may be null. */
#define EACH_NODE(each, root)                                                                      \
  for (struct node *each = (struct node *)(root); each; each = next_live(each, root))
#define EACH_IN_TEXT(each, root)                                                                   \
  for (struct node *each = (struct node *)(root); each; each = next_in_text(each, root))
/* NOLINTEND(bugprone-macro-parentheses) */

bool is_inside(const struct node *node, const struct node *root);     /* or the root itself */
bool can_run(const struct node *node);                                /* nothing round it is dead */
struct node *find_kind(const struct node *root, enum node_kind kind); /* among the live nodes */

/* Forms. */

const char *operation_text(enum operation op);
static inline bool is_relation(enum operation op) { return op >= OP_LESS && op <= OP_AT_LEAST; }
static inline bool is_comparison(enum operation op) { return op >= OP_LESS && op <= OP_UNEQUAL; }
static inline bool is_logical(enum operation op) { return op == OP_BOTH || op == OP_EITHER; }
static inline bool is_additive(enum operation op) { return op == OP_ADD || op == OP_SUBTRACT; }

static inline bool is_kind(const struct node *node, enum node_kind kind) {
  return node && node->kind == kind;
}
static inline bool is_binary(const struct node *node, enum operation op) {
  return is_kind(node, NODE_BINARY) && node->op == op;
}
static inline bool is_loop(const struct node *node) {
  return node->kind == NODE_FOR || node->kind == NODE_WHILE || node->kind == NODE_DO;
}
static inline bool is_store(const struct node *node) {
  return node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE;
}
static inline bool is_integer_constant(const struct node *node) {
  return node && node->is_constant && is_integer(node->type);
}
static inline bool has_value(const struct node *node, wide value) {
  return is_integer_constant(node) && node->integer == value;
}
static inline bool is_bit_field(const struct node *node) {
  return node->kind == NODE_MEMBER && node->field->is_bit_field;
}

/* Without what the user did not write: implicit casts, loads and decays. Null stays null. */
struct node *bare(const struct node *node);
struct node *without_casts(const struct node *node);      /* and without the written ones */
struct variable *named_variable(const struct node *node); /* null unless it is just a name */

/* The nearest node round a value that is not one of those that `bare` takes off. */
struct node *user_of(const struct node *value);

struct node *only_statement(const struct node *statement); /* looks into braces round one */
struct node *expression_of(const struct node *statement);  /* the statement, if it is none */
bool is_discarded(const struct node *value);
bool may_repeat(const struct node *node); /* a loop, but not a macro's `do ... while (0)` */
bool has_entry(const struct node *code);  /* a label, or a case of a switch outside it */
bool is_null_pointer(const struct node *node);

/* Whether two expressions are spelled alike, but for implicit conversions; `*p` is `p[0]`. */
bool same_expression(const struct node *a, const struct node *b);
size_t expression_hash(const struct node *node);

#endif
