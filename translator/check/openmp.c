/* The user's own OpenMP and OpenACC, round a kernel and inside it. The host output is always
 * compiled with -fopenmp, so OpenMP pragmas that the user did not ask for are dropped. */
#include "language/openmp.h"
#include "rules.h"

#include <ctype.h>
#include <string.h>

static bool is_openmp(const struct line *line, omp_constructs wanted) {
  return line->kind == LINE_OPENMP && has_construct(line, wanted);
}

/* Whether it runs a loop in parallel by itself, and needs no region round it. */
static bool is_whole_loop(const struct line *line) {
  if (has_construct(line, OMP_SET(OMP_TARGET)))
    return line->openmp->constructs != OMP_SET(OMP_TARGET);
  if (has_construct(line, OMP_STARTS_THREADS)) return has_construct(line, OMP_SHARES_LOOP);
  return has_construct(line, OMP_SET(OMP_SIMD) | OMP_SET(OMP_TASKLOOP)) &&
         !has_construct(line, OMP_SHARES_LOOP | OMP_SET(OMP_MASKED));
}

static bool is_word_part(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool is_in_string(const char *line, const char *at) {
  bool inside = false;
  for (; line < at; line++) inside ^= *line == '"';
  return inside;
}

/* Codes that build without OpenMP often define these. The generated loops call the real ones. */
static void rename_stand_in(struct unit *unit, const struct function *function) {
  const char *name = function->name, *text = unit->source.text;
  size_t length = strlen(name);
  if (strcmp(name, "omp_get_thread_num") != 0 && strcmp(name, "omp_get_num_threads") != 0 &&
      strcmp(name, "omp_get_max_threads") != 0)
    return;
  if (function->is_offered) {
    error_at(unit, function->offset,
             "this definition would replace OpenMP's own '%s', which kernels use; make it static",
             name);
    return;
  }
  for (const char *at = strstr(text + 1, name); at; at = strstr(at + 1, name)) {
    size_t offset = (size_t)(at - text);
    const struct line *line = line_at(unit, offset);
    if (line->kind == LINE_CODE && !is_in_string(text + line->range.begin, at) &&
        !is_word_part(at[-1]) && !is_word_part(at[length]))
      replace_text(unit, (struct range){offset, offset + length}, format("kpar_%s", name));
  }
}

void select_openmp(struct unit *unit) {
  const omp_constructs of_simd =
      OMP_SET(OMP_SIMD) | OMP_SET(OMP_DECLARE_SIMD) | OMP_SET(OMP_DECLARE_REDUCTION);
  struct map thread_private = {0};
  EACH (line, unit->source.lines) {
    line->dropped |= line->kind == LINE_OPENACC && unit->options.adopts_openacc;
    if (line->kind != LINE_OPENMP) continue;
    bool for_simd =
        unit->options.openmp_simd && has_construct(line, of_simd) && !has_construct(line, ~of_simd);
    line->dropped = !unit->options.openmp && !for_simd;
    if (!has_construct(line, OMP_SET(OMP_THREADPRIVATE))) continue;
    EACH (clause, line->openmp->clauses)
      EACH (item, clause->items) set_add(&thread_private, intern(item->variable));
  }
  EACH (variable, unit->statics)
    (*variable)->is_thread_private = map_get(&thread_private, intern((*variable)->name));
  EACH (function, unit->functions) rename_stand_in(unit, *function);
}

/* `is_own`: it stands before the kernel's own loop. */
static void check_outer_line(const struct nest *kernel, struct line *line, bool is_own) {
  const omp_constructs of_acc_loops =
      OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_KERNELS) | OMP_SET(OMP_SERIAL) | OMP_SET(OMP_LOOP);
  if (line->dropped) return;
  if (is_own &&
      (line->kind == LINE_OPENACC ? has_construct(line, of_acc_loops) : is_whole_loop(line)))
    line->dropped = true;
  else if (is_openmp(line, OMP_STARTS_THREADS | OMP_SET(OMP_SIMD) | (is_own ? OMP_SHARES_LOOP : 0)))
    add_note(
        error_at(kernel->unit, kernel->offset,
                 "a kernel inside an OpenMP parallel region would run in full in every thread; "
                 "remove the 'omp' directive, or move the kernel out"),
        line->range.begin, "the OpenMP directive is here");
}

void check_openmp_round(const struct nest *kernel) {
  struct unit *unit = kernel->unit;
  EACH (function, kernel->callees.visible)
    if (strcmp((*function)->name, "omp_get_thread_num") == 0)
      note_calls(
          error_at(unit, kernel->offset,
                   "this stand-in for 'omp_get_thread_num' would give all threads one number; "
                   "use 'reduce' or 'private' in place of data for each thread"),
          unit, &kernel->callees, *function);
  for (const struct node *node = governed(kernel->pragma); node; node = node->parent) {
    size_t at =
        node->kind == NODE_DIRECTIVE ? line_at(unit, offset_of(node))->next_code : offset_of(node);
    line_list lines = pragmas_before(&unit->source, at);
    while (lines.count--) {
      struct line *line = lines.items[lines.count];
      if (!line->dropped && is_openmp(line, OMP_SET(OMP_MASKED))) return; /* one thread launches */
      check_outer_line(kernel, line, at == kernel->range.begin);
    }
  }
}

void check_openmp_within(struct unit *unit, struct range range, bool in_function, bool on_host) {
  const omp_constructs of_team = OMP_SET(OMP_FOR) | OMP_SET(OMP_BARRIER) | OMP_SET(OMP_SINGLE) |
                                 OMP_SET(OMP_MASKED) | OMP_SET(OMP_SECTIONS) |
                                 OMP_SET(OMP_ORDERED) | OMP_SET(OMP_TASK);
  bool has_own_threads = false;
  for (struct line *line = line_at(unit, range.begin); line->range.end < range.end; line++) {
    has_own_threads |= in_function && is_openmp(line, OMP_SET(OMP_PARALLEL));
    if (!in_function && (line->kind == LINE_OPENACC || is_whole_loop(line))) line->dropped = true;
    if (is_openmp(line, OMP_SET(OMP_CRITICAL)) && !(on_host && !line->dropped))
      error_at(unit, line->range.begin,
               "a kernel cannot keep other iterations out of 'omp critical'; use 'reduce', or "
               "'#pragma kpar atomic' for each update");
    else if (!line->dropped && !has_own_threads && is_openmp(line, of_team) &&
             !has_construct(line, OMP_STARTS_THREADS))
      error_at(unit, line->range.begin,
               "this OpenMP directive would act on the threads of the kernel that reaches it; "
               "remove it");
  }
}
