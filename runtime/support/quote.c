/* The ways in which a user's label is written into text. */
#include "support/quote.h"

/* The length of the printable character at `at`, or 0. The ranges are those of RFC 3629, section 4,
 * less the control characters U+0080 to U+009F. */
static size_t printable_length(const unsigned char *at) {
  if (*at < 0x80) return *at >= 0x20 && *at != 0x7f;
  if (*at < 0xc2 || *at > 0xf4) return 0;
  size_t length = 2 + (size_t)(*at >= 0xe0) + (size_t)(*at >= 0xf0);
  unsigned least = 0x80;
  unsigned most = 0xbf;
  if (*at == 0xc2 || *at == 0xe0) least = 0xa0;
  if (*at == 0xf0) least = 0x90;
  if (*at == 0xed) most = 0x9f;
  if (*at == 0xf4) most = 0x8f;
  if (at[1] < least || at[1] > most) return 0;
  for (size_t i = 2; i < length; i++)
    if ((at[i] & 0xc0) != 0x80) return 0;
  return length;
}

static void escape(struct kpar_text *text, unsigned char byte, enum kpar_quoting quoting) {
  if (byte == '\n')
    kpar_text_put(text, "\\n");
  else if (byte == '\t')
    kpar_text_put(text, "\\t");
  else
    kpar_text_print(text, quoting == KPAR_FOR_JSON ? "\\u%04x" : "\\x%02x", byte);
}

void kpar_text_quote(struct kpar_text *text, const char *label, enum kpar_quoting quoting) {
  const char *quote = quoting == KPAR_FOR_TERMINAL ? "" : "\"";
  kpar_text_put(text, quote);
  while (*label) {
    size_t length = printable_length((const unsigned char *)label);
    if (*quote && (*label == '"' || *label == '\\')) kpar_text_put(text, "\\");
    if (length)
      kpar_text_add(text, label, length);
    else
      escape(text, (unsigned char)*label, quoting);
    label += length ? length : 1;
  }
  kpar_text_put(text, quote);
}
