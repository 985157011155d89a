/* The tuning interface. Its types have the layouts of Kokkos Tools. Include <kpar.h> for it. */
#ifndef KPAR_TUNING_H
#define KPAR_TUNING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { KPAR_DOUBLE, KPAR_INT64, KPAR_STRING } kpar_value_type;
typedef enum { KPAR_CATEGORICAL, KPAR_ORDINAL, KPAR_INTERVAL, KPAR_RATIO } kpar_category;
typedef enum { KPAR_SET, KPAR_RANGE, KPAR_UNBOUNDED } kpar_quantity;
typedef enum { KPAR_MINIMIZE, KPAR_MAXIMIZE } kpar_goal;

/* At most 63 bytes and a terminator. */
typedef char kpar_string[64];

typedef union {
  int64_t int64;
  double real;
  kpar_string string;
} kpar_datum;

typedef struct {
  size_t size;
  union {
    const int64_t *int64;
    const double *real;
    const kpar_string *string;
  } values;
} kpar_value_set;

typedef struct {
  kpar_datum lower, upper, step;
  bool open_lower, open_upper;
} kpar_value_range;

typedef union {
  kpar_value_set set;
  kpar_value_range range;
} kpar_candidates;

typedef struct {
  kpar_value_type type;
  kpar_category category;
  kpar_quantity quantity;
  kpar_candidates candidates;
  void *tool_data;
} kpar_variable_info;

typedef struct {
  size_t id;
  kpar_datum value;
  kpar_variable_info *info;
} kpar_value;

typedef struct {
  size_t id;
  kpar_goal goal;
} kpar_optimization_goal;

/* A set of numbers borrows its array until it is declared. A set of strings is a copy. */
kpar_candidates kpar_candidate_set_int64(size_t n, const int64_t *values);
kpar_candidates kpar_candidate_set_double(size_t n, const double *values);
kpar_candidates kpar_candidate_set_string(size_t n, const char *const *values);
kpar_candidates kpar_candidate_range_int64(int64_t lower, int64_t upper, int64_t step,
                                           bool open_lower, bool open_upper);
kpar_candidates kpar_candidate_range_double(double lower, double upper, double step,
                                            bool open_lower, bool open_upper);

/* Both copy `info` and its candidates, and return the variable's id. */
size_t kpar_declare_input(const char *name, const kpar_variable_info *info);
size_t kpar_declare_output(const char *name, const kpar_variable_info *info);

kpar_value kpar_value_int64(size_t id, int64_t value);
kpar_value kpar_value_double(size_t id, double value);
kpar_value kpar_value_string(size_t id, const char *value);

size_t kpar_context_begin(void);
void kpar_context_set_inputs(size_t context, size_t n, const kpar_value *values);
/* Defaults in, choices out. */
void kpar_context_request(size_t context, size_t n, kpar_value *values);
/* Judges the context by the last value of input `id`, and not by its time. */
void kpar_context_goal(size_t context, size_t id, kpar_goal goal);
void kpar_context_end(size_t context);

#ifdef __cplusplus
}
#endif

#endif
