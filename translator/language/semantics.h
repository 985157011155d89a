/* What a C program means to its host compiler, where options, pragmas or attributes can change it.
 * The parser and the device code follow these settings, so that they agree with the host. */
#ifndef KPAR_LANGUAGE_SEMANTICS_H
#define KPAR_LANGUAGE_SEMANTICS_H

#include "source.h"

enum contraction {
  CONTRACT_UNASKED, /* the compiler's default */
  CONTRACT_LIMITED, /* never, or only within one expression */
  CONTRACT_ANYWHERE /* -ffp-contract=fast */
};

/* How complex numbers are multiplied and divided. */
enum complex_range {
  COMPLEX_FULL,   /* as C17 Annex G says */
  COMPLEX_SCALED, /* division avoids overflow, but no infinity is recovered from NaNs */
  COMPLEX_LIMITED /* by the textbook formulas */
};

/* The type in which a floating-point expression is evaluated. */
enum evaluation { EVALUATE_AS_WRITTEN, EVALUATE_IN_DOUBLE, EVALUATE_IN_LONG_DOUBLE };

/* The table in semantics.c sets the members that are an `int`. Zero is each one's default. */
struct semantics {
  bool clang;
  long version; /* the compiler's major one */

  /* The dialect. */
  long standard; /* __STDC_VERSION__; 0 for C89 */
  int strict, no_gnu_keywords, gnu_inline, ms_extensions, single_constants;
  const char *charset, *wide_charset; /* as iconv calls them; null for Unicode */
  LIST(const char *) clang_options;   /* those that only Clang has, for its parser */

  /* Types and their layout. */
  int unsigned_char, short_wchar, short_enums, unsigned_bitfields, ms_bitfields;
  int short_pointers, pack_struct, reversed, ms_calls;
  int long_double_bytes;
  int own_layout, own_values; /* of one type: GCC does what Clang cannot */

  /* Integers and pointers. */
  int wraps, traps, pointers_wrap, saturates, zeroes_locals, ignores_types;

  /* Floating point. */
  int fast_math, finite_math, has_fma, optimises, stores_floats;
  int contraction, complex_range, evaluation; /* of the enums above */

  /* Linking. */
  int shared_code, interposes;
  int links_whole, has_commons, has_red_zones, has_far_data; /* these place static variables */
};

/* For a whole file. `options` are those of the compiler proper (cc1, or clang -cc1). */
struct semantics semantics_read(const struct source *source, bool clang, const char *const *options,
                                size_t count);

/* Why the file cannot be translated for any target, or null. */
const char *semantics_problem(const struct semantics *semantics);

/* Applies an attribute, given as its name and arguments: "optimize O2 wrapv". */
void semantics_add_attribute(struct semantics *semantics, const char *words);

/* Whether this is a pragma that Clang's parser would act on, although the host compiler does not.
 */
bool is_pragma_of_clang_alone(const struct semantics *semantics, const char *pragma);

/* Whether a product and a sum may become one operation with one rounding, wherever they stand. */
bool may_contract(const struct semantics *semantics);

/* Whether `auto x = e` takes the type of e. Before C23, x is an int. */
bool infers_auto(const struct semantics *semantics);

/* The settings at the start of a file, and after each pragma that changes them. */
struct semantics_change {
  size_t offset;
  struct semantics semantics;
};
typedef LIST(struct semantics_change) semantics_timeline;

semantics_timeline semantics_by_offset(const struct source *source, struct semantics start);
const struct semantics *semantics_at(const semantics_timeline *timeline, size_t offset);

#endif
