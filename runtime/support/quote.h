/* The ways in which a user's label is written into text. */
#ifndef KPAR_SUPPORT_QUOTE_H
#define KPAR_SUPPORT_QUOTE_H

#include "support/text.h"

/* All three keep valid UTF-8, and escape control characters and stray bytes. */
enum kpar_quoting {
  KPAR_FOR_TERMINAL, /* \n, \t and \xHH, without quotes */
  KPAR_FOR_FILE,     /* also \" and \\, in quotes: no two labels look alike */
  KPAR_FOR_JSON      /* a JSON string; stray bytes are taken as Latin-1 */
};
void kpar_text_quote(struct kpar_text *text, const char *label, enum kpar_quoting quoting);

#endif
