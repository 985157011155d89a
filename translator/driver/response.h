/* Response files (@file), in the quoting that GCC and Clang share. */
#ifndef KPARCC_RESPONSE_H
#define KPARCC_RESPONSE_H

#include "base.h"

/* Splits at white space. Quotes of either kind group, and a backslash protects any character. */
Words split_quoted(const char *text);
Text join_quoted(const char *const *words, size_t count);

/* Replaces each @file by its words, at any depth. One that cannot be read stays, as in GCC. */
Words expand_response_files(Words words);

#endif
