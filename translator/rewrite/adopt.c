/* Decides which OpenMP and OpenACC loops become kernels, and writes kpar's directives for them. */
#include "analysis/liveness.h"
#include "constructs.h"

#include <string.h>

bool is_adopted(const struct construct *loop) { return shares_loop(loop) && !loop->obstacle.text; }

const struct construct *adopted_round(const struct construct *construct) {
  for (const struct construct *outer = construct->outer; outer; outer = outer->outer)
    if (is_adopted(outer)) return outer;
  return NULL;
}

static bool is_offload_block(const struct construct *construct) {
  return !is_openacc(construct) && construct->names & OMP_OFFLOADS && !shares_loop(construct);
}

void plan_loops(construct_list all) {
  EACH (each, all) {
    struct construct *loop = *each;
    if (!shares_loop(loop) || !check_loop(loop)) continue;
    plan_exclusion(loop, all);
    plan_variables(loop, all);
    plan_thread_numbers(loop, all);
    plan_pointers(loop, all);
    if (repeats_short_loops(loop)) plan_short_loops(loop);
    for (struct construct *outer = loop; outer; outer = outer->outer)
      if (!is_openacc(outer) && outer->names & OMP_OFFLOADS && !offload_variables(outer))
        obstruct(loop, outer->range.begin, "kpar cannot follow the variables of this construct");
  }
}

/* Loops that stand or fall together. */

static bool is_static_orphan(const struct construct *loop) {
  return !region_of(loop) && clause_says(loop, OMP_SCHEDULE, "static");
}

/* OpenMP's loops nest only in OpenMP's, and `distribute` needs its `teams`. With a static schedule,
 * a thread may hand the memory that it was called with from one loop to the next. */
static bool needs_same_fate(const struct construct *a, const struct construct *b) {
  if (repeats_short_loops(b)) return false;
  if (is_openacc(a) || is_openacc(b)) return !is_openacc(b) && in_range(b->range, a->range.begin);
  return in_range(a->range, b->range.begin) || in_range(b->range, a->range.begin) ||
         (teams_round(a) && teams_round(a) == teams_round(b)) ||
         (is_static_orphan(a) && is_static_orphan(b)) || map_get(&a->plan.heirs, b);
}

bool calls_loop(const struct construct *caller, const struct construct *loop) {
  return !is_openacc(loop) && shares_loop(loop) &&
         map_get(&caller->nest.callees.callers, loop->function);
}

static bool sizes_team(const struct omp_clause *clause) {
  return clause->kind >= OMP_NUM_THREADS && clause->kind <= OMP_TEAM_SIZE;
}

/* A name or a number. */
static bool is_simple(const char *expression) { return !strchr(expression, ' '); }

/* Whether the loop would do something else without its directive: leave a value that its copies
 * hide, set a flag that is meant to be reduced, or skip what a clause evaluates. */
static bool needs_its_directive(const struct construct *loop) {
  if (loop->plan.edits.list.count) return true;
  EACH (clause, loop->directive->clauses)
    if (sizes_team(clause) && !is_simple(span_text(loop, clause->values.items[0]))) return true;
  variable_list variables = variables_from_outside(loop->statement, loop->range);
  EACH (variable, variables)
    if (is_changed_in(*variable, loop->range) && !item_naming(loop, OMP_REDUCTION, *variable) &&
        (is_threads_own(loop, *variable) || is_scalar((*variable)->type)) &&
        (!is_local(*variable) || read_after(&loop->nest, *variable, true)))
      return true;
  return false;
}

/* Each iteration of a caller's kernel runs it in order, as a thread runs a nested region. So what
 * replaces its directive must be plain C. A GPU ignores the directive that is left for a false
 * `if`. */
static bool can_run_in_kernel(const struct construct *loop) {
  return is_adopted(loop) && !loop->plan.has_thread_data && !loop->plan.compared.count &&
         !clause_of(loop, OMP_THREAD_COPYIN) && !clause_of(loop, OMP_DEPEND) &&
         !(clause_of(loop, OMP_IF) && needs_its_directive(loop));
}

static bool obstruct_callers(construct_list all) {
  bool changed = false;
  EACH (caller, all)
    EACH (loop, all)
      if (is_adopted(*caller) && calls_loop(*caller, *loop) &&
          (*caller == *loop || !can_run_in_kernel(*loop))) {
        obstruct(*caller, (*loop)->range.begin, "a called function's loop needs OpenMP's threads");
        changed = true;
      }
  return changed;
}

static void spread_obstacles(construct_list all) {
  for (bool changed = true; changed;) {
    changed = obstruct_callers(all);
    EACH (left, all) {
      if (!shares_loop(*left) || is_adopted(*left)) continue;
      EACH (loop, all) {
        if (!is_adopted(*loop) || !needs_same_fate(*loop, *left)) continue;
        obstruct(*loop, (*left)->range.begin, "it shares its threads with a loop that stays");
        changed = true;
      }
    }
  }
}

/* Text. */

/* The directive again, with other text in place of some tokens. */
static const char *directive_with(const struct construct *construct, enum omp_clause_kind kind,
                                  const char *value) {
  struct text text = {0};
  size_t at = 0;
  EACH (clause, construct->directive->clauses) {
    if (clause->kind != kind) continue;
    struct span replaced = clause->values.items[0];
    text_add(&text, " %s %s", span_text(construct, (struct span){at, replaced.begin}), value);
    at = replaced.end;
  }
  return format("#pragma omp%s %s\n", text_string(&text),
                span_text(construct, (struct span){at, construct->directive->token_count}));
}

static const char *schedule_clause(const struct construct *loop) {
  const struct omp_clause *schedule = clause_of(loop, OMP_SCHEDULE);
  if (!schedule || adopted_round(loop)) return "";
  if (schedule->values.count > 1)
    return format(" schedule(dynamic, %s)", span_text(loop, schedule->values.items[1]));
  return clause_says(loop, OMP_SCHEDULE, "dynamic") || clause_says(loop, OMP_SCHEDULE, "guided")
             ? " schedule(dynamic)"
             : "";
}

static const char *kernel_directive(const struct construct *loop) {
  size_t depth = loop->nest.loops.count;
  for (const struct construct *each = loop; each; each = adopted_round(each))
    if (each->race.text) return "";
  if (loop->is_plain && adopted_round(loop)) return "";
  return format("#pragma kpar parallel_for%s%s%s\n",
                depth > 1 ? format(" collapse(%zu)", depth) : "", schedule_clause(loop),
                text_string(&loop->plan.clauses));
}

/* The loop as the user wrote it, but that its labels get this prefix. */
static const char *original_loop(const struct construct *loop, const char *directive,
                                 const char *prefix) {
  const struct source *source = &loop->unit->source;
  struct range rest = loop->statement->range;
  struct text text = {0};
  EACH_IN_TEXT (node, loop->statement) {
    bool is_jump = node->kind == NODE_GOTO && node->label;
    if (!is_jump && node->kind != NODE_LABEL) continue;
    text_add(&text, is_jump ? "%sgoto %s%s;" : "%s%s%s",
             repeated_text(source, (struct range){rest.begin, offset_of(node)}), prefix,
             node->label->name);
    rest.begin = is_jump ? node->range.end : offset_of(node) + strlen(node->label->name);
  }
  return format("{\n%s%s%s}", directive, text_string(&text), repeated_text(source, rest));
}

/* Some clauses are hints to a kernel, but the plain build evaluates them. A kernel is no task, so
 * it waits for those that it may depend on. */
static const char *side_effects(const struct construct *construct) {
  struct text text = {0};
  if (clause_of(construct, OMP_DEPEND)) text_add(&text, "#pragma omp taskwait\n");
  EACH (clause, construct->directive->clauses) {
    if (is_named(construct, OMP_PARALLEL) && !shares_loop(construct)) break; /* see host_region */
    if (sizes_team(clause) || (clause->kind == OMP_IF && !shares_loop(construct)))
      text_add(&text, "(void)(%s);\n", span_text(construct, clause->values.items[0]));
  }
  return text_string(&text);
}

/* Where a condition is false, the iterations may depend on each other. */
static const char *unless_conditions_fail(const struct construct *loop) {
  struct text test = {0};
  EACH (clause, loop->directive->clauses)
    if (clause->kind == OMP_IF)
      text_add(&test, "%s!(%s)", test.length ? " | " : "",
               span_text(loop, clause->values.items[0]));
  if (!test.length) return "";
  return format("if (%s) %s else\n", test.data,
                original_loop(loop, directive_with(loop, OMP_IF, "0"), "kpar_rw_serial_"));
}

/* Threads that exist already, or that have their own data, do better on the host than a kernel. */
static const char *unless_on_host(const struct construct *loop, const char *comparison) {
  bool has_thread_data = loop->plan.has_thread_data && is_named(loop, OMP_PARALLEL);
  if (loop->race.text || (!is_worksharing(loop) && !has_thread_data && !comparison)) return "";
  return format("extern const char *kpar_backend_name(void);\n"
                "int kpar_rw_stays = __builtin_strcmp(kpar_backend_name(), \"cuda\") != 0%s;\n"
                "%sif (kpar_rw_stays) %s else\n",
                text_string(&loop->plan.too_large), comparison ? comparison : "",
                original_loop(loop, loop->line ? format("#pragma %s\n", loop->line->words) : "",
                              "kpar_rw_host_"));
}

/* Later regions see what `copyin` has given the other threads. */
static const char *copies_for_threads(const struct construct *loop) {
  struct text clauses = {0};
  EACH (clause, loop->directive->clauses)
    EACH (item, clause->items)
      if (clause->kind == OMP_THREAD_COPYIN) text_add(&clauses, " copyin(%s)", item->variable);
  return clauses.length ? format("#pragma omp parallel%s\n{ __asm__(\"\"); }\n", clauses.data) : "";
}

static void replace_directive(const struct construct *construct, struct edits *edits,
                              const char *opening, const char *closing) {
  if (construct->line)
    edit_replace(edits, construct->line->range, opening);
  else
    edit_before(edits, construct->range.begin, opening);
  edit_after(edits, construct->range.end, closing);
}

static void adopt_loop(struct construct *loop, struct edits *edits) {
  struct text opening = {0};
  bool is_inner = adopted_round(loop) != NULL, is_openmp = !is_openacc(loop);
  bool has_team = !is_inner && is_worksharing(loop);
  const char *comparison =
      is_inner || loop->race.text ? NULL : comparison_of_copies(loop, "kpar_rw_stays");
  text_add(&opening, "{\n");
  if (is_openmp && !is_inner)
    text_add(&opening, "%s%s%s", copies_for_threads(loop), unless_on_host(loop, comparison),
             unless_conditions_fail(loop));
  text_add(&opening, "{\n%s%s{\n", has_team && !comparison ? "#pragma omp barrier\n" : "",
           has_team ? "#pragma omp master\n" : "");
  if (is_openmp) text_add(&opening, "%s", side_effects(loop));
  if (is_openmp && loop->names & OMP_OFFLOADS) text_add(&opening, "%s", offload_variables(loop));
  text_add(&opening, "{\n%s%s", text_string(&loop->plan.outside), kernel_directive(loop));
  replace_directive(loop, edits, opening.data,
                    format("} }\n%s} }\n", has_team ? "#pragma omp barrier\n" : ""));
  if (loop->plan.inside.length) {
    const struct node *innermost = loop->nest.loops.items[loop->nest.loops.count - 1].node;
    edit_before(edits, innermost->header_end, format("{\n%s", loop->plan.inside.data));
    edit_after(edits, innermost->range.end, "}\n");
  }
  EACH (edit, loop->plan.edits.list) edit_add(edits, edit);
}

static bool holds_kernel(const struct construct *construct, construct_list all) {
  EACH (loop, all)
    if (is_adopted(*loop) && in_range(construct->range, (*loop)->range.begin)) return true;
  return false;
}

/* In a kernel, `simd` is only a hint. */
static void copy_privates(const struct construct *simd, construct_list all, struct edits *edits) {
  struct text copies = {0};
  bool is_reached = adopted_round(simd);
  EACH (loop, all)
    is_reached |= is_adopted(*loop) && map_get(&(*loop)->nest.callees.callers, simd->function);
  variable_list variables = variables_from_outside(simd->statement, simd->range);
  EACH (variable, variables)
    if (item_naming(simd, OMP_PRIVATE, *variable)) text_add(&copies, "%s", fresh_copy(*variable));
  if (!is_reached || !copies.length) return;
  edit_before(edits, simd->range.begin, format("{\n%s", copies.data));
  edit_after(edits, simd->range.end, "}\n");
}

void adopt_loops(construct_list all, struct edits *edits) {
  spread_obstacles(all);
  EACH (each, all) {
    struct construct *construct = *each;
    /* Inside a kernel, an OpenACC loop has nothing to say once it has no directive. */
    bool is_left_alone = is_openacc(construct) && adopted_round(construct) &&
                         (construct->is_plain || !construct->line);
    if (construct->names == OMP_SET(OMP_SIMD)) copy_privates(construct, all, edits);
    if (is_left_alone || !holds_kernel(construct, all)) continue;
    if (repeats_short_loops(adopted_round(construct)))
      edit_replace(edits, construct->line->range, "");
    else if (is_adopted(construct))
      adopt_loop(construct, edits);
    else if (is_offload_block(construct))
      replace_directive(construct, edits,
                        format("{\n%s%s%s", side_effects(construct), offload_variables(construct),
                               host_region(construct)),
                        "}\n");
    else if (!is_openacc(construct) && clause_says(construct, OMP_DEFAULT, "none"))
      /* A launch names variables of its own. */
      edit_replace(edits, construct->line->range, directive_with(construct, OMP_DEFAULT, "shared"));
  }
}

/* Explanations. */

static const char *reason_text(const struct construct *loop, struct note reason) {
  const struct line *own = line_at(loop->unit, loop->range.begin);
  const struct line *line = line_at(loop->unit, reason.offset);
  if (line == own) return reason.text;
  return format("%s (%s%s%u)", reason.text,
                strcmp(line->file, own->file) != 0 ? line->file : "line",
                strcmp(line->file, own->file) != 0 ? ":" : " ", line->number);
}

static bool divides_work_itself(const struct construct *region, construct_list all) {
  if (is_openacc(region) || region->names != OMP_SET(OMP_PARALLEL)) return false;
  EACH (inner, all)
    if (shares_loop(*inner) && in_range(region->range, (*inner)->range.begin)) return false;
  struct loop loop;
  EACH_NODE (node, region->statement)
    if (node->kind == NODE_FOR && read_loop(node, &loop, NULL) &&
        depends_on_thread(region, all, loop.first))
      return true;
  return false;
}

const char *explain_constructs(construct_list all) {
  const omp_constructs left = OMP_SET(OMP_TASK) | OMP_SET(OMP_TASKLOOP) | OMP_SET(OMP_SECTIONS);
  struct text out = {0};
  EACH (each, all) {
    const struct construct *loop = *each;
    const struct line *line = line_at(loop->unit, loop->range.begin);
    const char *place = format("%s:%u", line->file, line->number);
    if (adopted_round(loop) || repeats_short_loops(loop)) continue;
    if (loop->obstacle.text)
      text_add(&out, "%s: stays %s: %s\n", place, is_openacc(loop) ? "serial" : "OpenMP",
               reason_text(loop, loop->obstacle));
    else if (loop->race.text)
      text_add(&out, "%s: runs in order: %s\n", place, reason_text(loop, loop->race));
    else if (loop->names & left)
      text_add(&out, "%s: stays OpenMP: kernels have no tasks or sections\n", place);
    else if (divides_work_itself(loop, all))
      text_add(&out, "%s: stays OpenMP: its threads divide a loop by their numbers, not by 'for'\n",
               place);
  }
  return text_string(&out);
}
