// The sign, size and place of members follow the host compiler's options and attributes.
//
// RUN: %same %s
// RUN: %same %s -funsigned-bitfields -fshort-enums -funsigned-char -fshort-wchar -mms-bitfields
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef int plain;
enum colour { RED, GREEN };

struct signs {
  int bare : 3;
  signed int written : 3;
  plain named : 3;
  int32_t fixed : 3;
  long wide : 40;
};
struct mixed {
  char a : 2;
  int b : 4;
  short c : 3;
};
struct __attribute__((ms_struct)) marked {
  char a : 2;
  int b : 4;
  char c : 3;
};
struct spaced {
  int a : 3;
  int b : 3 __attribute__((aligned(2)));
};
// GCC ignores this pragma on Linux.
#pragma ms_struct on
struct ignored {
  char a : 2;
  int b : 4;
};
#pragma ms_struct off

#pragma GCC push_options
#pragma GCC optimize("short-enums", "pack-struct")
struct tight {
  enum { SMALL } kind;
  int value;
};
#pragma GCC pop_options

struct all {
  struct tight tight;
  struct signs signs;
  struct mixed mixed;
  struct marked marked;
  struct spaced spaced;
  struct ignored ignored;
  long seen[9];
};

int main(void) {
  static struct all all[2];
#pragma kpar parallel_for
  for (int i = 0; i < 2; i++) {
    struct all *p = &all[i];
    int n = p->tight.value = i - 2;
    p->signs = (struct signs){n, n, n, n, n};
    p->mixed = (struct mixed){1, 5 + i, 2};
    p->marked = (struct marked){1, 5 + i, 2};
    p->spaced = (struct spaced){1, 2 + i};
    p->ignored = (struct ignored){1, 5 + i};
    long seen[] = {p->signs.bare,       p->signs.written, p->signs.named,
                   p->signs.fixed,      p->signs.wide,    (char)n,
                   sizeof(enum colour), sizeof(L"wide"),  (wchar_t)n};
    for (int k = 0; k < 9; k++) p->seen[k] = seen[k];
  }
  for (const struct all *p = all; p < all + 2; p++) {
    printf("%d %d %d, %d %d %d, %d %d, %d %d:", p->mixed.a, p->mixed.b, p->mixed.c, p->marked.a,
           p->marked.b, p->marked.c, p->spaced.a, p->spaced.b, p->ignored.a, p->ignored.b);
    for (int k = 0; k < 9; k++) printf(" %ld", p->seen[k]);
    printf(", %d\n", p->tight.value);
  }
}
