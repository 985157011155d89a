/* Calls of the C library that make iterations depend on each other: through a state of the
 * library's, or through one buffer or stream. One thread then runs the loop. */
#include "rules.h"

#include <string.h>

enum { OWN_STATE = -1, EACH_RESULT = 100 };

/* Which argument the functions change what it points to. From EACH_RESULT on: that one, less
 * EACH_RESULT, and all that follow. */
static const struct library_use {
  const char *names;
  int argument;
  const char *remedy;
} uses[] = {
    {" rand srand random srandom drand48 lrand48 mrand48 srand48 seed48 lcong48 initstate "
     "setstate ",
     OWN_STATE,
     "to run it in parallel, give each iteration a seed of its own, which changes the numbers"},
    {" strtok gmtime localtime asctime ctime ", OWN_STATE,
     "use its variant that ends in _r, with a state declared in the body"},
    {" scanf vscanf getchar getchar_unlocked ", OWN_STATE, "read the input before the loop"},
    {" setenv putenv unsetenv setlocale chdir getopt getopt_long hsearch ecvt fcvt mblen mbtowc "
     "wctomb ",
     OWN_STATE, "call it before the loop"},
    {" fscanf vfscanf fgetc getc getc_unlocked fgetc_unlocked fseek fseeko rewind ftell ftello "
     "fsetpos readdir ",
     0, "read the input before the loop"},
    {" ungetc ", 1, "read the input before the loop"},
    {" fgets getline ", 2, "read the input before the loop"},
    {" fread fread_unlocked getdelim ", 3, "read the input before the loop"},
    {" rand_r erand48 nrand48 jrand48 drand48_r lrand48_r mrand48_r random_r ", 0,
     "to run it in parallel, give each iteration a seed of its own, which changes the numbers"},
    {" sprintf snprintf vsprintf vsnprintf strcpy strncpy stpcpy strcat strncat strftime qsort "
     "fgets fread ",
     0, NULL},
    {" strtol strtoll strtoul strtoull strtod strtof strtold gmtime_r localtime_r asctime_r "
     "ctime_r read pread ",
     1, NULL},
    {" strtok_r ", 2, NULL},
    {" sscanf fscanf ", EACH_RESULT + 2, NULL},
    {NULL, 0, NULL}};

static bool is_listed(const char *names, const char *name) {
  /* Under _FORTIFY_SOURCE, `snprintf` is `__builtin___snprintf_chk`. */
  const char *start = strstr(name, "__builtin_") == name ? name + strlen("__builtin_") : name;
  start += strspn(start, "_");
  const char *end = strstr(start, "_chk");
  return strstr(names, format(" %.*s ", (int)(end ? (size_t)(end - start) : strlen(start)),
                              start)) != NULL;
}

static bool is_foreign_call(const struct node *node) {
  return node->kind == NODE_CALL && call_kind(node) == CALL_FOREIGN;
}

bool is_common(const struct nest *nest, const struct access *access) {
  const struct variable *variable = variable_at(access->address);
  return !variance_of(access->address.term) && access->address.term->count &&
         !is_own(nest->analysis, access) && !(variable && is_per_thread(variable));
}

static void check_call(struct nest *nest, const struct access *access,
                       const struct library_use *use) {
  const struct node *call = access->node;
  int number = (int)access->argument - 1;
  if (!is_listed(use->names, call->function->name)) return;
  if (use->argument == OWN_STATE)
    run_in_order(nest, call, format("all iterations share the state of '%s'", call->function->name),
                 use->remedy);
  else if ((use->argument >= EACH_RESULT ? number >= use->argument - EACH_RESULT
                                         : number == use->argument) &&
           is_common(nest, access))
    run_in_order(nest, call,
                 format("'%s' changes the same '%s' in every iteration", call->function->name,
                        code_of(nest->unit, argument(call, (size_t)number))),
                 use->remedy ? use->remedy : "if that is working space, declare it in the body");
}

/* A jump out of a kernel would leave its other threads running. Most are never taken, so each is
 * checked when it is. */
static void guard_jumps(const struct nest *nest) {
  struct unit *unit = nest->unit;
  EACH (access, nest->analysis->accesses)
    if (is_foreign_call((*access)->node) && (*access)->node->function->returns_twice) return;
  EACH (access, nest->analysis->accesses) {
    const struct node *call = (*access)->node;
    if (!is_foreign_call(call) || !strstr(call->function->name, "longjmp") ||
        (*access)->argument != 1)
      continue;
    const struct line *line = line_at(unit, offset_of(call));
    struct range buffer = argument(call, 0)->range;
    replace_text(unit, buffer,
                 format("(kpar_forbid_jump(%s, %u), %s)", quoted(line->file), line->number,
                        source_code(&unit->source, buffer)));
  }
}

void check_library_state(struct nest *nest) {
  guard_jumps(nest);
  EACH (access, nest->analysis->accesses)
    for (const struct library_use *use = uses;
         use->names && is_foreign_call((*access)->node) && !nest->in_order; use++)
      check_call(nest, *access, use);
  if (!nest->in_order) check_errno(nest);
}
