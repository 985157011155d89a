/* Translates a file, after rewriting what the passes do not take as it is.
 *
 * A rewrite changes the text, which is then parsed and checked like any other. So the checks need
 * to know only kpar's own language, and they judge each rewrite. One that they refuse is taken
 * back, and the file is tried again. */
#include "rewrite.h"

#include "check/rules.h"
#include "constructs.h"
#include "forms.h"
#include "imports.h"
#include "pipeline.h"
#include "clang/parse.h"

#include <kpar/watch.h>
#include <string.h>

/* A translation of an edited text. */
struct attempt {
  struct unit *unit;
  struct edits edits;
  const struct attempt *earlier; /* whose text the edits apply to; null for the first */
  struct report warnings;        /* about the edits, at places in that text */
};

static struct unit *new_unit(const struct input *input, struct source source) {
  struct unit *unit = NEW(struct unit);
  unit->source = source;
  unit->options = input->options;
  unit->options.dump = NULL;
  unit->clang_host = input->host.clang;
  unit->semantics = semantics_by_offset(&unit->source, input->host);
  return unit;
}

static struct attempt *try_edits(const struct input *input, struct edits edits,
                                 const struct attempt *earlier) {
  struct attempt *attempt = NEW(struct attempt);
  *attempt = (struct attempt){.edits = edits, .earlier = earlier};
  attempt->unit = new_unit(input, apply_edits(&attempt->edits));
  translate(attempt->unit);
  return attempt;
}

/* In the text that `base` has translated, or with none in the file's own. */
static size_t offset_in(const struct attempt *base, const struct attempt *attempt, size_t offset) {
  for (; attempt != base; attempt = attempt->earlier)
    offset = offset_before(&attempt->edits, offset);
  return offset;
}

/* Forms of C. */

enum { MOST_FORMS = 6 }; /* in one loop */

static bool has_error_in(const struct attempt *base, const struct attempt *attempt,
                         struct range range) {
  EACH (message, attempt->unit->report.messages) {
    if ((*message)->is_warning) continue;
    if (in_range(range, offset_in(base, attempt, (*message)->offset))) return true;
    EACH (note, (*message)->notes)
      if (in_range(range, offset_in(base, attempt, note->offset))) return true;
  }
  return false;
}

/* The outermost directive in the text of `base` from which an offset comes. */
static const struct pragma *origin_in(const struct attempt *base, const struct attempt *attempt,
                                      size_t offset) {
  offset = offset_in(base, attempt, offset);
  EACH (pragma, base->unit->pragmas)
    if ((*pragma)->node && pragma_kind(*pragma) != DIRECTIVE_DATA &&
        in_range((*pragma)->node->range, offset))
      return *pragma;
  return NULL;
}

/* One more form for each refused directive. Null if none has one. */
static const struct attempt *try_next_forms(const struct input *input, const struct attempt *base,
                                            const struct attempt *latest, const struct map *banned,
                                            struct map *rewritten) {
  struct edits edits = {.source = &latest->unit->source};
  struct report warnings = {0};
  size_t done = 0;
  EACH (each, latest->unit->pragmas) {
    const struct pragma *pragma = *each;
    const struct pragma *origin = pragma->node ? origin_in(base, latest, pragma->offset) : NULL;
    if (!origin || map_get(banned, origin) || pragma->offset < done ||
        !has_error_in(latest, latest, pragma->node->range) ||
        !rewrite_form(&(struct form){latest->unit, pragma, pragma->nest, &edits, &warnings}))
      continue;
    set_add(rewritten, origin);
    done = pragma->node->range.end;
  }
  if (!edits.list.count) return NULL;
  struct attempt *next = try_edits(input, edits, latest);
  next->warnings = warnings;
  return next;
}

/* A directive that stays refused gets its errors for the text as the user wrote it. */
static const struct attempt *try_forms(const struct input *input, const struct attempt *base) {
  struct map banned = {0};
  for (;;) {
    const struct attempt *latest = base, *next;
    struct map rewritten = {0};
    size_t known = banned.count;
    for (int round = 0; round < MOST_FORMS && latest->unit->report.errors &&
                        (next = try_next_forms(input, base, latest, &banned, &rewritten));
         round++)
      latest = next;
    EACH (pragma, base->unit->pragmas)
      if (map_get(&rewritten, *pragma) && has_error_in(base, latest, (*pragma)->node->range))
        set_add(&banned, *pragma);
    if (banned.count > known) continue;
    bool has_new_fault = latest->unit->report.errors > base->unit->report.errors;
    return has_new_fault ? base : latest;
  }
}

/* OpenMP and OpenACC. */

static struct construct *loop_at(construct_list all, size_t offset) {
  struct construct *innermost = NULL;
  EACH (loop, all) {
    bool has_directive = !adopted_round(*loop) || ((*loop)->line && !(*loop)->is_plain &&
                                                   !repeats_short_loops((*loop)->outer));
    if (is_adopted(*loop) && has_directive && in_range((*loop)->range, offset)) innermost = *loop;
  }
  return innermost;
}

/* A store to one place is no race if each thread has its own, which a caller may have seen to. */
static bool is_race(const struct construct *loop, const struct message *message) {
  if (!loop->line || is_openacc(loop) || loop->plan.has_thread_data || loop->race.text)
    return false;
  return message->race == RACE_CARRIED || (message->race == RACE_FIXED && !is_worksharing(loop));
}

struct blame {
  struct construct *loop;
  const struct message *message;
  size_t offset;
};
typedef LIST(struct blame) blame_list;

static void blame_callers(blame_list *blames, construct_list all, struct blame blame) {
  EACH (loop, all) {
    const struct function *function = function_at((*loop)->unit, blame.offset);
    blame.loop = *loop;
    if (function && is_adopted(*loop) && !adopted_round(*loop) &&
        map_get(&(*loop)->nest.callees.callers, function))
      *APPEND(*blames) = blame;
  }
}

static void blame_message(blame_list *blames, construct_list all, const struct attempt *attempt,
                          const struct message *message) {
  struct blame blame = {.message = message, .offset = offset_in(NULL, attempt, message->offset)};
  blame.loop = loop_at(all, blame.offset);
  /* A called function's loop may be right by itself, and wrong only in its caller's kernel. */
  EACH (note, message->notes) {
    struct construct *noted = loop_at(all, offset_in(NULL, attempt, note->offset));
    if (!blame.loop || (noted && calls_loop(noted, blame.loop))) blame.loop = noted;
  }
  if (blame.loop)
    *APPEND(*blames) = blame;
  else
    blame_callers(blames, all, blame);
}

/* Nobody has vouched for such a loop, and a watch may miss a dependence. */
static bool is_unproven_guess(const struct construct *loop, const struct kernel *kernel) {
  bool is_guess = is_openacc(loop) && !clause_of(loop, OMP_INDEPENDENT) &&
                  (clause_of(loop, OMP_AUTO) || is_named(region_of(loop), OMP_KERNELS));
  return is_guess && kernel->test &&
         kernel->test->flags & (KPAR_NEEDS_WATCH | KPAR_NEEDS_DEVICE_WATCH);
}

static const char *kernel_problem(const struct construct *loop, const struct kernel *kernel) {
  const struct callees *callees = &kernel->nest->callees;
  if (runs_on_host(kernel->nest)) return NULL;
  if (calls(callees, CALL_INDIRECT) || calls(callees, CALL_FOREIGN))
    return "it calls code that kpar cannot see";
  return is_unproven_guess(loop, kernel)
             ? "its iterations may depend on each other; if they do not, add 'independent'"
             : NULL;
}

/* Messages advise on kpar's own directives after their first part. Quoted code is no part's end. */
static const char *cause_in(const char *text) {
  static const char in_order[] = "one thread runs this loop, since ";
  if (strncmp(text, in_order, strlen(in_order)) == 0) text += strlen(in_order);
  bool is_quoted = false;
  for (const char *at = text; *at; at++) {
    if (*at == '\'') is_quoted = !is_quoted && (at == text || at[-1] == ' ');
    if (!is_quoted && strncmp(at, "; ", 2) == 0) return copy_string(text, (size_t)(at - text));
  }
  return text;
}

static void take_back(const struct blame *blame) {
  struct construct *loop = blame->loop;
  const char *cause = cause_in(blame->message->text);
  if (adopted_round(loop))
    loop->is_plain = true;
  else if (is_race(loop, blame->message))
    loop->race = (struct note){blame->offset, cause};
  else
    obstruct(loop, blame->offset, "%s", cause);
}

/* An inner loop may be all that is wrong with the loop round it. */
static bool has_inner_blame(blame_list blames, const struct construct *loop) {
  EACH (blame, blames)
    if (blame->loop != loop && in_range(loop->range, blame->loop->range.begin)) return true;
  return false;
}

/* Returns whether any loop was to blame. */
static bool take_back_refused(construct_list all, const struct attempt *attempt) {
  blame_list blames = {0};
  struct map judged = {0};
  EACH (message, attempt->unit->report.messages) blame_message(&blames, all, attempt, *message);
  EACH (blame, blames)
    if (!has_inner_blame(blames, blame->loop) && set_add(&judged, blame->loop)) take_back(blame);
  EACH (kernel, attempt->unit->kernels) {
    struct construct *loop = loop_at(all, offset_in(NULL, attempt, (*kernel)->nest->offset));
    const char *problem = loop ? kernel_problem(loop, *kernel) : NULL;
    if (problem && set_add(&judged, loop)) obstruct(loop, loop->range.begin, "%s", problem);
  }
  return judged.count > 0;
}

static bool adopts_any(const struct options *options) {
  return options->adopts_openmp || options->adopts_openacc;
}

static bool has_own_directives(const struct source *source) {
  EACH (line, source->lines)
    if (line->kind == LINE_KPAR) return true;
  return false;
}

struct unit *parsed(const struct input *input, const char *text, size_t size) {
  struct unit *unit = new_unit(input, source_read(text, size));
  parse(unit);
  select_openmp(unit);
  return unit;
}

static const struct attempt *translate_constructs(const struct input *input, construct_list all) {
  bool is_needed = !adopts_any(&input->options) || has_own_directives(&input->source);
  for (;;) {
    struct edits edits = {.source = &input->source};
    adopt_loops(all, &edits);
    if (!edits.list.count && !is_needed) return NULL;
    const struct attempt *attempt = try_forms(input, try_edits(input, edits, NULL));
    if (take_back_refused(all, attempt)) continue;
    const struct report *report = &attempt->unit->report;
    if (!report->errors || !edits.list.count) return attempt;
    EACH (loop, all)
      if (is_adopted(*loop))
        obstruct(*loop, offset_in(NULL, attempt, report->messages.items[0]->offset), "%s",
                 cause_in(report->messages.items[0]->text));
  }
}

static void print_messages(const struct attempt *last, bool with_warnings) {
  for (const struct attempt *each = last; each && each->earlier; each = each->earlier) {
    struct report warnings = each->warnings;
    report_print(&warnings, each->edits.source, with_warnings, stderr);
  }
  if (last) report_print(&last->unit->report, &last->unit->source, with_warnings, stderr);
}

static void name_counters(const struct unit *unit, construct_list all) {
  EACH (kernel, unit->kernels) {
    const struct launch_test *test = (*kernel)->test;
    if (!test) continue;
    EACH (access, test->accesses) access->text = without_tickets(all, access->text);
    EACH (access, test->watched) access->text = without_tickets(all, access->text);
  }
}

struct translation rewrite_and_translate(const struct input *given) {
  const struct options *options = &given->options;
  struct input input = *given;
  struct unit *unit = NULL;
  construct_list all = {0};
  bool imports = options->cuda && (input.others.count || may_need_library_body(&input.source));
  if (adopts_any(options) || imports) {
    unit = parsed(given, input.source.text, input.source.size);
    if (imports) unit = with_imports(given, unit);
    if (options->cuda) unit = with_versions_in_place(given, unit);
    input.source = unit->source;
    all = find_constructs(unit);
    plan_loops(all);
  }
  const struct attempt *last = translate_constructs(&input, all);
  struct translation result = {.unit = last ? last->unit : NULL};
  print_messages(last, options->warnings);
  if (result.unit) name_counters(result.unit, all);
  result.explanation = without_tickets(all, explain_constructs(all));
  result.calls_out = calls_other_files(unit ? unit : result.unit);
  if (result.unit && options->dump) {
    struct unit *again =
        new_unit(&input, source_read(result.unit->source.text, result.unit->source.size));
    again->options.dump = options->dump;
    translate(again);
  }
  return result;
}
