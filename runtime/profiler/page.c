/* Labels and amounts, made to fit the columns of a terminal. */
#include "profiler/page.h"

#include "support/quote.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

size_t kpar_terminal_width(void) {
  struct winsize size;
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= 60 ? size.ws_col : 80;
}

/* Labels. One character counts as one column. */

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

size_t kpar_columns_of(const char *label) {
  struct kpar_text shown = {0};
  kpar_text_quote(&shown, label, KPAR_FOR_TERMINAL);
  size_t columns = 0;
  for (size_t i = 0; i < shown.length; i++) columns += starts_character(shown.bytes[i]);
  kpar_text_free(&shown);
  return columns;
}

void kpar_page_label(struct kpar_page *page, const char *label, size_t room) {
  struct kpar_text shown = {0};
  kpar_text_quote(&shown, label, KPAR_FOR_TERMINAL);
  size_t columns = kpar_columns_of(label);
  size_t head = columns <= room ? columns : (room - 3) * 2 / 3;
  size_t tail = columns <= room ? 0 : room - 3 - head;
  size_t column = 0;
  for (size_t i = 0; i < shown.length; i++) {
    column += starts_character(shown.bytes[i]);
    if (column <= head || column > columns - tail)
      kpar_text_add(&page->text, &shown.bytes[i], 1);
    else if (column == head + 1 && starts_character(shown.bytes[i]))
      kpar_text_put(&page->text, "...");
  }
  kpar_text_free(&shown);
}

/* Amounts. */

static struct kpar_amount scaled(double value, double factor, const char *const *units) {
  for (; value >= 999.5 && units[1]; units++) value /= factor;
  int decimals = (value < 9.995) + (value < 99.95);
  struct kpar_amount amount;
  (void)snprintf(amount.text, sizeof amount.text, "%.*f %s",
                 strcmp(*units, "B") == 0 ? 0 : decimals, value, *units);
  return amount;
}

struct kpar_amount kpar_time_of(double seconds) {
  return scaled(1e9 * seconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct kpar_amount kpar_size_of(uint64_t bytes) {
  return scaled((double)bytes, 1000, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}
