/* C's types, with the sizes and offsets that the host compiler gives them. */
#ifndef KPAR_IR_TYPE_H
#define KPAR_IR_TYPE_H

#include "support/text.h"

enum type_kind {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INTEGER, /* enums too */
  TYPE_REAL,
  TYPE_COMPLEX,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_RECORD,
  TYPE_FUNCTION,
  TYPE_OTHER /* vectors and such */
};

struct field {
  const char *name; /* empty if it has none */
  const struct type *type;
  const struct record *record;
  unsigned number;
  size_t bit_offset, alignment;
  bool is_bit_field;
  unsigned bits;    /* of a bit-field */
  bool runs_to_end; /* a flexible array member, or the older idiom for one */
};

/* The bytes of a bit-field and of those next to it. C lets a store to one write all of them back.
 */
struct bit_run {
  size_t offset, bytes;
};
struct bit_run run_of(const struct field *field);

struct record {
  const char *name;     /* its tag, else its typedef's name; may be empty */
  const char *spelling; /* "struct tag" or the typedef's name; null if it has neither */
  const struct type *type;
  LIST(struct field) fields;
  bool is_union, is_complete;
  bool is_packed;      /* not laid out by the usual rules */
  bool pads_last_bits; /* a last bit-field takes the whole of its type */
  bool holds_pointers;
  size_t offset; /* of its declaration; 0 if the compiler itself made it */
  bool is_local; /* to a function */
  struct {
    size_t begin, end;
  } scope; /* where its spelling means it, if it is local */
};

struct type {
  enum type_kind kind;
  const char *spelling;     /* as the user wrote it, for messages */
  const struct type *plain; /* without typedefs and qualifiers; one pointer for one type */
  size_t size, alignment;   /* the size is 0 if it is unknown or variable; of void it is 1 */
  bool is_const, is_volatile, is_atomic;
  bool is_incomplete;
  bool is_under_aligned; /* by a typedef */
  bool may_alias;        /* it has that attribute */

  /* Numbers. */
  const char *basic; /* its standard name, or an enum's integer's; null if a GPU has no such type */
  unsigned bits;
  bool is_signed, is_char, is_enum;

  const struct type *element; /* of a pointer, an array or a complex type */
  size_t count;               /* of an array of fixed length */
  /* Of an array whose size is variable: a hidden variable that holds how many of its fixed-size
   * innermost elements it has. */
  struct variable *extent;
  const struct record *record;
};

static inline bool is_pointer(const struct type *type) { return type->kind == TYPE_POINTER; }
static inline bool is_array(const struct type *type) { return type->kind == TYPE_ARRAY; }
static inline bool is_record(const struct type *type) { return type->kind == TYPE_RECORD; }
static inline bool is_void(const struct type *type) { return type->kind == TYPE_VOID; }
static inline bool is_bool(const struct type *type) { return type->kind == TYPE_BOOL; }
static inline bool is_complex(const struct type *type) { return type->kind == TYPE_COMPLEX; }
static inline bool is_scalar(const struct type *type) {
  return !is_array(type) && !is_record(type);
}
static inline bool is_integer(const struct type *type) {
  return type->kind == TYPE_INTEGER || is_bool(type);
}
static inline bool is_floating(const struct type *type) {
  return type->kind == TYPE_REAL || is_complex(type);
}
static inline bool is_real(const struct type *type) {
  return is_integer(type) || type->kind == TYPE_REAL;
}
static inline bool is_arithmetic(const struct type *type) {
  return is_real(type) || is_complex(type);
}
static inline bool same_type(const struct type *a, const struct type *b) {
  return a->plain == b->plain;
}
static inline bool has_open_size(const struct type *type) {
  return is_array(type) && (type->extent || type->is_incomplete);
}
static inline bool is_object_pointer(const struct type *type) {
  return is_pointer(type) && type->element->kind != TYPE_FUNCTION;
}

/* The standard name of a number's type, in C. */
static inline const char *host_name(const struct type *type) {
  return is_bool(type) ? "_Bool" : type->basic;
}

/* What is left when all array dimensions are taken off, or only the open ones. */
const struct type *innermost_element(const struct type *type);
const struct type *fixed_element(const struct type *type);

/* Whether sizeof tells all that a variable takes. GNU C lets a flexible array member be
 * initialised. */
bool has_exact_size(const struct type *type);

bool holds_pointers(const struct type *type);

/* Whether a GPU has values of the type. Any type can be pointed to. */
bool exists_on_gpu(const struct type *type);

const struct type *pointer_to(const struct type *type);
const struct type *array_of(const struct type *element, size_t count);

#endif
