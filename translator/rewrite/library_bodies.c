/* Functions of the C library that a GPU lacks, in C.
 *
 * A file whose GPU loops call one gets its body as it would get another file's. So the checks see
 * what it reads and writes, and device code is made from it as from any function. The host goes on
 * calling the library. The generators give the numbers of the GNU C library. */
#include "imports.h"

#include "language/tokens.h"

#include <string.h>

/* x = a x + c modulo 2^48, as POSIX defines it. */
#define NEXT_48                                                                                    \
  "unsigned long x = ((unsigned long)s[2] << 32 | (unsigned long)s[1] << 16 | s[0]);"              \
  "x = (x * 0x5DEECE66DUL + 11) & 0xFFFFFFFFFFFFUL;"                                               \
  "s[0] = (unsigned short)x, s[1] = (unsigned short)(x >> 16), s[2] = (unsigned short)(x >> 32);"

/* Sets k to the place of s[n] in the set, or to the set's end. */
#define FIND_IN_SET "for (k = 0; set[k] && set[k] != s[n];) k++;"

static const struct body {
  const char *name, *result, *parameters, *code;
} bodies[] = {
    {"rand_r", "int", "unsigned *seed",
     "unsigned a = *seed * 1103515245 + 12345, b = a * 1103515245 + 12345;"
     "*seed = b * 1103515245 + 12345;"
     "return (int)((a >> 16 & 2047) << 20 | (b >> 16 & 1023) << 10 | (*seed >> 16 & 1023));"},
    {"erand48", "double", "unsigned short s[3]", NEXT_48 "return (double)x / 281474976710656.0;"},
    {"nrand48", "long", "unsigned short s[3]", NEXT_48 "return (long)(x >> 17);"},
    {"jrand48", "long", "unsigned short s[3]", NEXT_48 "return (int)(x >> 16);"},
    {"memchr", "void *", "const void *s, int c, unsigned long count",
     "const unsigned char *at = s;"
     "for (; count; count--, at++) if (*at == (unsigned char)c) return (void *)at;"
     "return 0;"},
    {"strnlen", "unsigned long", "const char *s, unsigned long most",
     "unsigned long n = 0; while (n < most && s[n]) n++; return n;"},
    {"strchr", "char *", "const char *s, int c",
     "for (; *s != (char)c; s++) if (!*s) return 0;"
     "return (char *)s;"},
    {"strrchr", "char *", "const char *s, int c",
     "const char *last = 0; do if (*s == (char)c) last = s; while (*s++); return (char *)last;"},
    {"strstr", "char *", "const char *s, const char *part",
     "do { unsigned long n = 0; while (part[n] && part[n] == s[n]) n++;"
     "if (!part[n]) return (char *)s; } while (*s++);"
     "return 0;"},
    {"strspn", "unsigned long", "const char *s, const char *set",
     "unsigned long n, k; for (n = 0;; n++) {" FIND_IN_SET "if (!set[k]) return n; }"},
    {"strcspn", "unsigned long", "const char *s, const char *set",
     "unsigned long n, k; for (n = 0;; n++) {" FIND_IN_SET "if (set[k] || !s[n]) return n; }"},
    {"strpbrk", "char *", "const char *s, const char *set",
     "unsigned long n, k; for (n = 0; s[n]; n++) {" FIND_IN_SET
     "if (set[k]) return (char *)s + n; } return 0;"},
    {NULL, NULL, NULL, NULL}};

static bool is_named_by_user(const struct source *source, const char *name) {
  for (const char *at = strstr(source->text, name); at; at = strstr(at + 1, name)) {
    size_t offset = (size_t)(at - source->text);
    const struct line *line = source_line(source, offset);
    if (line->kind == LINE_CODE && !line->system && is_word_at(source->text, offset, name))
      return true;
  }
  return false;
}

bool may_need_library_body(const struct source *source) {
  for (const struct body *body = bodies; body->name; body++)
    if (is_named_by_user(source, body->name)) return true;
  return false;
}

/* Only the name is outside a system header, which makes the function the user's own. */
const char *library_body(const struct source *into, const char *name) {
  const struct body *body = bodies;
  while (body->name && strcmp(body->name, name) != 0) body++;
  if (!body->name || (strstr(name, "48") && is_named_by_user(into, "lcong48"))) return NULL;
  /* The link looks for this mark, in case another file calls lcong48. */
  const char *mark = format(
      "__attribute__((__used__)) static const char kpar_rw_%s[] = \"kpar: default multiplier\";\n",
      name);
  return format("\n# 1 \"<library>\" 3\n%s#pragma GCC diagnostic push\n"
                "#pragma GCC diagnostic ignored \"-Wattributes\"\n"
                "extern __inline__ __attribute__((__gnu_inline__, __noinline__)) %s\n"
                "# 1 \"<library>\"\n%s\n# 1 \"<library>\" 3\n(%s) { %s }\n"
                "#pragma GCC diagnostic pop\n",
                strstr(name, "48") ? mark : "", body->result, name, body->parameters, body->code);
}
