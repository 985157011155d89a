/* One file being translated. The front end fills in its functions, and each pass adds to it. */
#ifndef KPAR_IR_UNIT_H
#define KPAR_IR_UNIT_H

#include "kernel.h"
#include "language/report.h"
#include "language/semantics.h"

/* Host code is the user's own text. Sites are the ranges of it that are replaced. They nest. */

struct atomic {
  const char *update; /* in which `kpar_new` and `kpar_operand` stand for these two: */
  struct range object, operand;
  struct range capture; /* the left side of `v = ...`; may be empty */
  const char *native;   /* the __atomic_fetch_ builtin that does it, or null */
};

struct data_item {
  const char *text;
  const char *first, *count;
  enum kpar_item_form form;
  unsigned motion, depth;
};

enum site_kind {
  SITE_NOTE_NAN, /* a value that sets the flag `text` if it is a NaN */
  SITE_PROBE,    /* these two count only in watched code */
  SITE_WATCHED_TEXT,
  SITE_TEXT,         /* becomes `text` */
  SITE_LOAD,         /* an lvalue that is read before a launch, and may lie in device memory */
  SITE_POOL,         /* follows the declarator of the pooled array `text` */
  SITE_WATCHED_CODE, /* a function's body, which is always that */
  SITE_CLONE,        /* the last brace of `function`, whose watched clone follows */
  SITE_KERNEL,
  SITE_INNER_LOOP, /* rewritten if it vectorises; otherwise only given its private variables */
  SITE_FINAL,
  SITE_ATOMIC,
  SITE_HINTS, /* with `text`, its claim of independence holds only if that does */
  SITE_DATA
};

struct site {
  enum site_kind kind;
  struct range range;
  struct range statement; /* that the directive governs */
  const char *text;
  unsigned buffer;
  size_t alignment;
  bool zeroed;
  struct kernel *kernel;
  struct nest *nest;
  const struct function *function;
  const struct probe *probe;
  struct atomic atomic;
  struct hints hints;
  enum directive_kind directive;
  LIST(struct data_item) items;
};

struct options {
  bool cuda, explain, warnings;
  bool openmp, openmp_simd;           /* the user's own pragmas are active */
  bool adopts_openmp, adopts_openacc; /* their loops become kernels */
  bool verify;
  const char *dump; /* the name of a pass, or null */
};

struct unit {
  struct source source;
  struct options options;
  bool clang_host;
  bool keeps_ascii; /* the encoding of its strings has ASCII in it */
  semantics_timeline semantics;
  struct report report;

  /* From the front end. */
  function_list functions; /* those that it defines */
  bool is_parsed;
  bool ignores_types;           /* one of them has -fno-strict-aliasing */
  variable_list statics;        /* all that it names */
  variable_list static_objects; /* its own static arrays and structs */
  struct map extent_texts;      /* by extent of a typedef; see name_extents */
  LIST(struct pragma *) pragmas;
  LIST(struct message) parse_errors; /* Clang's, in order; they count only where a kernel looks */
  struct {
    const struct type *void_type, *bool_type, *char_type, *int_type, *long_type, *size_type;
    const struct type *wide_char;
  } types;

  /* From the checks and the passes. */
  LIST(struct nest *) nests; /* the outermost ones that are free of errors */
  LIST(struct kernel *) kernels;
  LIST(struct exported_function) exported;
  function_list device_functions;
  LIST(const struct record *) device_records;
  LIST(struct site) sites;
  struct map replacements;   /* by range; see replace_text */
  struct map hints;          /* by loop */
  struct map kept_addresses; /* the answers of is_address_kept */
  node_list hinted_loops;
  struct map access_numbers;      /* by a watched access's key: 1 + its number */
  struct map probes, host_probes; /* see probe_on. The host's are sites, and this is only a set. */
  struct map device_clones;       /* functions */
  bool has_probes_in_place;       /* which also run outside a watched launch */
  function_list host_clones, watched_replaceable;
  struct map clone_numbers; /* by function: 1 + its number in that list */
  LIST(struct shape) shapes;
  const char *suffix; /* keeps device symbols apart where files are linked */
  bool has_device_code, relocatable, has_local_statics;
  bool may_contract; /* device code may fuse a product and a sum */
  unsigned last_id;
};

static inline struct line *line_at(const struct unit *unit, size_t offset) {
  return source_line(&unit->source, offset);
}
/* Of struct kpar_static. */
static inline int static_flags(const struct variable *variable) {
  const struct type *element = innermost_element(variable->type);
  if (element->is_const && !element->is_volatile) return KPAR_STATIC_CONSTANT;
  return variable->is_padded ? KPAR_STATIC_PADDED : 0;
}

static inline size_t offset_of(const struct node *node) { return node->range.begin; }

/* An expression's text, for messages. */
const char *code_of(const struct unit *unit, const struct node *node);

/* Each returns the message, for notes. */
struct message *error_at(struct unit *unit, size_t offset, const char *format, ...) PRINTF_LIKE(3);
struct message *warning_at(struct unit *unit, size_t offset, const char *format, ...)
    PRINTF_LIKE(3);

/* What a GPU cannot do, with the usual remedy. */
static inline const char *out_of_kernel(const char *problem) {
  return format("%s; move it out of the kernel, or add on(host) to the kernel's directive",
                problem);
}

/* Notes the calls that lead to the function, which may be null. */
struct message *note_calls(struct message *message, const struct unit *unit,
                           const struct callees *callees, const struct function *function);

bool report_parse_errors(struct unit *unit, struct range range); /* true if there were any */

/* The one whose text holds the offset; null if there is none. */
struct function *function_at(const struct unit *unit, size_t offset);

/* A site holds until the next one is added. */
struct site *add_site(struct unit *unit, enum site_kind kind, struct range range);
struct site *add_directive_site(struct unit *unit, enum site_kind kind,
                                const struct pragma *pragma);

/* The host output has `text` in place of the range. Of two for one range, the later holds. */
void replace_text(struct unit *unit, struct range range, const char *text);
const char *replaced_text(const struct unit *unit, const struct node *expression);

/* ASCII that is no keyword and no macro in C++ or CUDA: the user's name, and then `_`. */
const char *device_identifier(const char *name);
const char *global_symbol(const struct unit *unit, const struct variable *variable);

/* dump.c, verify.c */
const char *dump_unit(const struct unit *unit);
const char *kind_name(enum node_kind kind);
struct note verify_unit(const struct unit *unit); /* its text is null if nothing is wrong */

#endif
