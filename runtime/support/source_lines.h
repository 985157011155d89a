/* From an instruction to its place in the source. */
#ifndef KPAR_SUPPORT_SOURCE_LINES_H
#define KPAR_SUPPORT_SOURCE_LINES_H

#include "support/text.h"

#include <stdint.h>

/* Adds "function  file.c:line", or as much as is known. It runs addr2line, so it is slow. */
void kpar_text_place(struct kpar_text *text, uintptr_t instruction);

#endif
