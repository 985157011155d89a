/* Pragmas that were surely meant as directives, but that every compiler would ignore. */
#ifndef KPAR_LANGUAGE_NEAR_MISS_H
#define KPAR_LANGUAGE_NEAR_MISS_H

/* How such a pragma should begin, as in "kpar atomic"; null for any other. `pragma` is the text
 * after that word. */
const char *intended_pragma(const char *pragma);

#endif
