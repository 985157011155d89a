/* The table behind library_find. */
#include "library.h"

#include <stddef.h>
#include <string.h>

#define BUILTIN "__builtin_"
#define CHEAP false
#define COSTLY true

/* clang-format off */
#define OURS(name, callee, pointers, cost) {name, "kpar::c::" callee, pointers, cost}
/* A double function and its float twin: CUDA's own, ours of the same names, or one template. */
#define CUDA_PAIR(name, pointers, cost) \
  {name, "::" name, pointers, cost}, {name "f", "::" name "f", pointers, cost}
#define OUR_PAIR(name, pointers, cost) \
  OURS(name, name, pointers, cost), OURS(name "f", name "f", pointers, cost)
#define GENERIC_PAIR(name, callee, cost) OURS(name, callee, "", cost), OURS(name "f", callee, "", cost)
#define GENERIC(name, cost) GENERIC_PAIR(name, name, cost)
/* The forms for int, long and long long. */
#define WIDTHS(stem, tail, callee, pointers) \
  OURS(stem tail, callee, pointers, CHEAP), OURS(stem "l" tail, callee, pointers, CHEAP), \
  OURS(stem "ll" tail, callee, pointers, CHEAP)
#define BITS(name) WIDTHS(BUILTIN name, "", name, "")
#define CHECKED(operation) \
  OURS(BUILTIN operation "_overflow", operation "_overflow", "--w", CHEAP), \
  WIDTHS(BUILTIN "s" operation, "_overflow", operation "_overflow", "--w"), \
  WIDTHS(BUILTIN "u" operation, "_overflow", operation "_overflow", "--w")
#define FORTIFIED(name, pointers) \
  OURS(name, name, pointers, COSTLY), OURS(BUILTIN "__" name "_chk", name, pointers "-", COSTLY)
#define ONLY_BUILTIN(name) OURS(BUILTIN name, name, "", CHEAP)

static const struct library_function functions[] = {
  /* <math.h> */
  CUDA_PAIR("acos", "", COSTLY),       CUDA_PAIR("acosh", "", COSTLY),
  CUDA_PAIR("asin", "", COSTLY),       CUDA_PAIR("asinh", "", COSTLY),
  CUDA_PAIR("atan", "", COSTLY),       CUDA_PAIR("atan2", "", COSTLY),
  CUDA_PAIR("atanh", "", COSTLY),      CUDA_PAIR("cbrt", "", COSTLY),
  CUDA_PAIR("ceil", "", CHEAP),        CUDA_PAIR("copysign", "", CHEAP),
  CUDA_PAIR("cos", "", COSTLY),        CUDA_PAIR("cosh", "", COSTLY),
  CUDA_PAIR("erf", "", COSTLY),        CUDA_PAIR("erfc", "", COSTLY),
  CUDA_PAIR("exp", "", COSTLY),        CUDA_PAIR("exp10", "", COSTLY),
  CUDA_PAIR("exp2", "", COSTLY),       CUDA_PAIR("expm1", "", COSTLY),
  CUDA_PAIR("fabs", "", CHEAP),        CUDA_PAIR("fdim", "", CHEAP),
  CUDA_PAIR("floor", "", CHEAP),       CUDA_PAIR("fma", "", CHEAP),
  CUDA_PAIR("fmax", "", CHEAP),        CUDA_PAIR("fmin", "", CHEAP),
  CUDA_PAIR("fmod", "", COSTLY),       CUDA_PAIR("frexp", "-w", CHEAP),
  CUDA_PAIR("hypot", "", COSTLY),      CUDA_PAIR("j0", "", COSTLY),
  CUDA_PAIR("j1", "", COSTLY),         CUDA_PAIR("ldexp", "", CHEAP),
  CUDA_PAIR("lgamma", "", COSTLY),     CUDA_PAIR("llrint", "", CHEAP),
  CUDA_PAIR("llround", "", CHEAP),     CUDA_PAIR("log", "", COSTLY),
  CUDA_PAIR("log1p", "", COSTLY),      CUDA_PAIR("logb", "", CHEAP),
  CUDA_PAIR("lrint", "", CHEAP),       CUDA_PAIR("lround", "", CHEAP),
  CUDA_PAIR("modf", "-w", CHEAP),      CUDA_PAIR("nearbyint", "", CHEAP),
  CUDA_PAIR("nextafter", "", CHEAP),   CUDA_PAIR("remainder", "", COSTLY),
  CUDA_PAIR("remquo", "--w", COSTLY),  CUDA_PAIR("rint", "", CHEAP),
  CUDA_PAIR("round", "", CHEAP),       CUDA_PAIR("scalbln", "", CHEAP),
  CUDA_PAIR("scalbn", "", CHEAP),      CUDA_PAIR("sin", "", COSTLY),
  CUDA_PAIR("sincos", "-ww", COSTLY),  CUDA_PAIR("sinh", "", COSTLY),
  CUDA_PAIR("sqrt", "", CHEAP),        CUDA_PAIR("tan", "", COSTLY),
  CUDA_PAIR("tanh", "", COSTLY),       CUDA_PAIR("tgamma", "", COSTLY),
  CUDA_PAIR("trunc", "", CHEAP),       CUDA_PAIR("y0", "", COSTLY),
  CUDA_PAIR("y1", "", COSTLY),
  GENERIC("ilogb", CHEAP),             GENERIC("jn", COSTLY),
  GENERIC("log10", COSTLY),            GENERIC("log2", COSTLY),
  GENERIC("pow", COSTLY),              GENERIC("yn", COSTLY),
  OUR_PAIR("nan", "R", CHEAP),

  /* <math.h> beyond C17 */
  GENERIC("fmaximum", CHEAP),          GENERIC("fminimum", CHEAP),
  GENERIC("fmaxmag", CHEAP),           GENERIC("fminmag", CHEAP),
  GENERIC("nextdown", CHEAP),          GENERIC("nextup", CHEAP),
  GENERIC("significand", CHEAP),
  {"drem", "::remainder", "", COSTLY}, {"dremf", "::remainderf", "", COSTLY},
  {"roundeven", "::rint", "", CHEAP},  {"roundevenf", "::rintf", "", CHEAP},
  OURS("lgamma_r", "lgamma_r", "-w", COSTLY), OURS("lgammaf_r", "lgamma_r", "-w", COSTLY),
  GENERIC_PAIR(BUILTIN "powi", "powi", COSTLY),

  /* What the macros of <math.h> expand to. */
  ONLY_BUILTIN("fpclassify"),          ONLY_BUILTIN("isfinite"),
  ONLY_BUILTIN("isgreater"),           ONLY_BUILTIN("isgreaterequal"),
  ONLY_BUILTIN("isinf"),               ONLY_BUILTIN("isinf_sign"),
  ONLY_BUILTIN("isless"),              ONLY_BUILTIN("islessequal"),
  ONLY_BUILTIN("islessgreater"),       ONLY_BUILTIN("isnormal"),
  ONLY_BUILTIN("isunordered"),
  ONLY_BUILTIN("inf"),                 OURS(BUILTIN "huge_val", "inf", "", CHEAP),
  ONLY_BUILTIN("inff"),                OURS(BUILTIN "huge_valf", "inff", "", CHEAP),
  GENERIC("isnan", CHEAP),             GENERIC_PAIR("__isnan", "isnan", CHEAP),
  GENERIC_PAIR("isinf", "isinf_sign", CHEAP), GENERIC_PAIR("__isinf", "isinf_sign", CHEAP),
  GENERIC_PAIR("finite", "isfinite", CHEAP),  GENERIC_PAIR("__finite", "isfinite", CHEAP),
  GENERIC_PAIR(BUILTIN "signbit", "signbit", CHEAP), GENERIC_PAIR("__signbit", "signbit", CHEAP),
  GENERIC_PAIR("__fpclassify", "fpclassify", CHEAP),
  GENERIC_PAIR("__issignaling", "issignaling", CHEAP),

  /* <complex.h> */
  GENERIC("cabs", COSTLY),             GENERIC("cacos", COSTLY),
  GENERIC("cacosh", COSTLY),           GENERIC("carg", COSTLY),
  GENERIC("casin", COSTLY),            GENERIC("casinh", COSTLY),
  GENERIC("catan", COSTLY),            GENERIC("catanh", COSTLY),
  GENERIC("ccos", COSTLY),             GENERIC("ccosh", COSTLY),
  GENERIC("cexp", COSTLY),             GENERIC("cimag", CHEAP),
  GENERIC("clog", COSTLY),             GENERIC("clog10", COSTLY),
  GENERIC("conj", CHEAP),              GENERIC("cpow", COSTLY),
  GENERIC("cproj", CHEAP),             GENERIC("creal", CHEAP),
  GENERIC("csin", COSTLY),             GENERIC("csinh", COSTLY),
  GENERIC("csqrt", COSTLY),            GENERIC("ctan", COSTLY),
  GENERIC("ctanh", COSTLY),
  OURS(BUILTIN "complex", "make_complex", "", CHEAP),

  /* <stdlib.h>, <inttypes.h>, <string.h>, <strings.h> */
  OURS("abs", "abs", "", CHEAP),       OURS("labs", "abs", "", CHEAP),
  OURS("llabs", "abs", "", CHEAP),     OURS("imaxabs", "abs", "", CHEAP),
  FORTIFIED("memcpy", "WR-"),          FORTIFIED("memmove", "WR-"),
  FORTIFIED("memset", "W--"),          OURS("memcmp", "memcmp", "RR-", COSTLY),
  OURS("strlen", "strlen", "R", COSTLY),
  OURS("strcmp", "strcmp", "RR", COSTLY),
  OURS("strncmp", "strncmp", "RR-", COSTLY),
  WIDTHS("ffs", "", "ffs", ""),

  /* Bits. <byteswap.h> and <endian.h> call the second spelling. */
  BITS("clrsb"), BITS("clz"), BITS("ctz"), BITS("parity"), BITS("popcount"),
  OURS(BUILTIN "bswap16", "bswap", "", CHEAP), OURS("__bswap_16", "bswap", "", CHEAP),
  OURS(BUILTIN "bswap32", "bswap", "", CHEAP), OURS("__bswap_32", "bswap", "", CHEAP),
  OURS(BUILTIN "bswap64", "bswap", "", CHEAP), OURS("__bswap_64", "bswap", "", CHEAP),
  CHECKED("add"), CHECKED("sub"), CHECKED("mul"),

  /* Hints */
  ONLY_BUILTIN("expect"),
  OURS(BUILTIN "expect_with_probability", "expect", "", CHEAP),
  OURS(BUILTIN "prefetch", "prefetch", "---", CHEAP),
  OURS(BUILTIN "assume_aligned", "assume_aligned", "---", CHEAP),
  OURS(BUILTIN "object_size", "object_size", "--", CHEAP),
  OURS(BUILTIN "dynamic_object_size", "object_size", "--", CHEAP),
  {BUILTIN "unreachable", "__builtin_unreachable", "", CHEAP},
};
/* clang-format on */

static const struct library_function *find_exactly(const char *name) {
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
    if (strcmp(functions[i].name, name) == 0) return &functions[i];
  return NULL;
}

const struct library_function *library_find(const char *name) {
  const struct library_function *found = find_exactly(name);
  if (!found && strncmp(name, BUILTIN, strlen(BUILTIN)) == 0)
    found = find_exactly(name + strlen(BUILTIN));
  return found;
}
