/* The variables that have been declared for tuning. */
#ifndef KPAR_TOOLS_VARIABLES_H
#define KPAR_TOOLS_VARIABLES_H

#include <kpar.h>

/* The inputs of every launch. The first two have the ids and names that they have in Kokkos. */
enum { KPAR_INPUT_KERNEL_NAME = 1, KPAR_INPUT_KERNEL_TYPE, KPAR_INPUT_SIZE_CLASS };

/* Indexed by enum kpar_pattern. */
extern const kpar_string kpar_kernel_types[3];

struct kpar_variable {
  char *name;
  bool output;
  bool goal; /* has been named as one */
  kpar_variable_info info;
};

/* Errors name `caller`. */
size_t kpar_variables_declare(const char *caller, const char *name, const kpar_variable_info *info,
                              bool output);

/* The rest needs the tools' lock. */

/* Declares the inputs above. */
void kpar_variables_start(void);

/* An id that was never declared is an error that names `caller`. */
struct kpar_variable *kpar_variable_of(size_t id, const char *caller);

/* Numbers are equal if their bits are. */
bool kpar_datum_equal(kpar_value_type type, const kpar_datum *a, const kpar_datum *b);

/* Tells a new client of the declarations so far. Either callback may be null. */
typedef void kpar_declaration_callback(const char *name, size_t id, kpar_variable_info *info);
void kpar_variables_replay(kpar_declaration_callback *inputs, kpar_declaration_callback *outputs);

#endif
