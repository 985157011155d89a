/* The C library's functions for strings that no GPU has. The analysis takes them for unseen code
 * that may do anything with its arguments, but a watch can tell what they use. */
#include "doubts.h"

#include <string.h>

/* A letter for each argument, of which the last stands for all further ones:
 *
 *   s  a string that is read      r  bytes that are read      n  the most bytes of any of these
 *   S  one that is written        w  bytes that are written   N  the most bytes that are written
 *   A  one that is added to       o  an object or a string that is written */
static const struct {
  const char *name, *letters;
} functions[] = {{"strcpy", "Ss-"},
                 {"stpcpy", "Ss-"},
                 {"strncpy", "wsn-"},
                 {"stpncpy", "wsn-"},
                 {"strcat", "As-"},
                 {"strncat", "A--"},
                 {"strlcpy", "SsN-"},
                 {"strlcat", "AsN-"},
                 {"sprintf", "Ss"},
                 {"snprintf", "SNs"},
                 {"vsprintf", "S-"},
                 {"vsnprintf", "SN-"},
                 {"strftime", "SNs-"},
                 {"sscanf", "sso"},
                 {"mempcpy", "wrn-"},
                 {"bcopy", "rwn"},
                 {"bzero", "wn"},
                 {"bcmp", "rrn"},
                 {"explicit_bzero", "wn-"},
                 {"strnlen", "sn"},
                 {"strchr", "s-"},
                 {"strrchr", "s-"},
                 {"strstr", "ss"},
                 {"strspn", "ss"},
                 {"strcspn", "ss"},
                 {"strpbrk", "ss"},
                 {"strcasecmp", "ss"},
                 {"strncasecmp", "ssn"},
                 {"strcoll", "ss"},
                 {"strdup", "s"},
                 {"strndup", "sn"},
                 {"atoi", "s"},
                 {"atol", "s"},
                 {"atoll", "s"},
                 {"atof", "s"},
                 {"strtol", "s-"},
                 {"strtoll", "s-"},
                 {"strtoul", "s-"},
                 {"strtoull", "s-"},
                 {"strtod", "s-"},
                 {"strtof", "s-"},
                 {"strlen", "s"},
                 {"strcmp", "ss"},
                 {"strncmp", "ssn"},
                 {"memcpy", "wrn-"},
                 {"memmove", "wrn-"},
                 {"memset", "w-n-"},
                 {"memcmp", "rrn"}};

/* Also under the names of _FORTIFY_SOURCE. Null for any other call. */
static const char *letters_of(const struct node *call) {
  if (call->kind != NODE_CALL || (call_kind(call) != CALL_FOREIGN && !calls_library(call)))
    return NULL;
  const char *name = call->function->name;
  if (!strncmp(name, "__builtin_", strlen("__builtin_"))) name += strlen("__builtin_");
  name += strspn(name, "_");
  for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
    size_t length = strlen(functions[i].name);
    if (!strncmp(name, functions[i].name, length) &&
        (!name[length] || !strcmp(name + length, "_chk")))
      return functions[i].letters;
  }
  return NULL;
}

/* A `char *` that printf gets need not end in a null character under `%p` or `%.*s`. */
static bool prints_whole_strings(const struct node *call) {
  EACH_ARGUMENT (each, call) {
    if (!is_kind(bare(each), NODE_STRING)) continue;
    for (const char *at = bare(each)->string->bytes; (at = strchr(at, '%')); at += *at != 0) {
      size_t flags = strspn(++at, "0123456789$#+-*. '");
      if (at[flags] == 'p' || at[flags] == 'n' || (at[flags] == 's' && memchr(at, '.', flags)))
        return false;
    }
    return true;
  }
  return false;
}

struct string_use string_use_of(const struct access *access) {
  const struct node *call = access->node;
  const char *letters = access->argument ? letters_of(call) : NULL;
  if (!letters) return (struct string_use){0};
  const struct type *type = argument(call, access->argument - 1)->type;
  const char *count = strchr(letters, 'n');
  struct string_use use = {letters[smaller(access->argument, strlen(letters)) - 1], NULL};
  bool is_text = is_pointer(type) && type->element->is_char;
  if (use.letter == 'S' || use.letter == 'A') count = strchr(letters, 'N');
  if (count) use.length = argument(call, (size_t)(count - letters));
  if (!is_pointer(type) || use.letter == '-' || (use.letter == 'o' && is_text) ||
      (use.letter == 's' && strstr(call->function->name, "printf") &&
       !(is_text && prints_whole_strings(call))))
    use.letter = 0;
  return use;
}

void reveal_strings(struct analysis *analysis) {
  EACH (each, analysis->accesses) {
    struct access *access = *each;
    char letter = access->is_unseen ? string_use_of(access).letter : 0;
    if (!letter || find_location(access->address.location)->literal) continue;
    access->is_unseen = false;
    access->kind = strchr("sr", letter) ? ACCESS_READ : letter == 'A' ? KPAR_USED : ACCESS_WRITE;
    if (letter != 'o') continue;
    access->type = argument(access->node, access->argument - 1)->type->element;
    access->bytes = access->type->size;
  }
}
