/* Labels and amounts, made to fit the columns of a terminal. */
#ifndef KPAR_PROFILER_PAGE_H
#define KPAR_PROFILER_PAGE_H

#include "support/text.h"

#include <stdint.h>

/* The columns before a row's name. */
enum { KPAR_NUMBERS_WIDTH = 37 };

struct kpar_page {
  struct kpar_text text;
  size_t width;
};

/* Of stderr; 80 if that is no terminal, or a very narrow one. */
size_t kpar_terminal_width(void);

/* Of the label as it is shown, with escapes. */
size_t kpar_columns_of(const char *label);

/* One that is wider than `room` loses its middle, since labels tend to differ at the ends. */
void kpar_page_label(struct kpar_page *page, const char *label, size_t room);

/* Three digits and a unit. */
struct kpar_amount {
  char text[32];
};
struct kpar_amount kpar_time_of(double seconds);
struct kpar_amount kpar_size_of(uint64_t bytes);

#endif
