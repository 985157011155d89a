// The user's own OpenMP and OpenACC. The host output is always compiled with -fopenmp, so OpenMP
// pragmas that the user did not ask for are dropped.
#include "rules.h"

namespace kpar {

static const omp_constructs starts_threads = OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_TEAMS);
static const omp_constructs shares_loop =
    OMP_SET(OMP_FOR) | OMP_SET(OMP_LOOP) | OMP_SET(OMP_DISTRIBUTE);
static const omp_constructs of_acc_loops =
    OMP_SET(OMP_PARALLEL) | OMP_SET(OMP_KERNELS) | OMP_SET(OMP_SERIAL) | OMP_SET(OMP_LOOP);

// An empty one for any other line.
static const omp_directive &directive_on(const File &file, const struct line *line) {
  static const omp_directive none = {};
  auto found = file.openmp.find(line);
  return found == file.openmp.end() ? none : found->second;
}

static bool has_construct(const File &file, const struct line *line, omp_constructs wanted) {
  return directive_on(file, line).constructs & wanted;
}

static bool is_openmp(const File &file, const struct line *line, omp_constructs wanted) {
  return line->kind == LINE_OPENMP && has_construct(file, line, wanted);
}

// Whether it runs a loop in parallel by itself, and needs no region round it.
static bool is_whole_loop(const File &file, const struct line *line) {
  if (has_construct(file, line, OMP_SET(OMP_TARGET)))
    return directive_on(file, line).constructs != OMP_SET(OMP_TARGET);
  if (has_construct(file, line, starts_threads)) return has_construct(file, line, shares_loop);
  return has_construct(file, line, OMP_SET(OMP_SIMD) | OMP_SET(OMP_TASKLOOP)) &&
         !has_construct(file, line, shares_loop | OMP_SET(OMP_MASKED));
}

// Codes that build without OpenMP often define these. The generated loops call the real ones.
static void rename_stand_in(File &file, StringRef name) {
  auto found = file.ast.getTranslationUnitDecl()->lookup(&file.ast.Idents.get(name));
  const auto *function = found.empty() ? nullptr : dyn_cast<FunctionDecl>(found.front());
  if (!function || !function->isDefined()) return;
  if (function->isExternallyVisible())
    return file.error(function, "this definition would replace OpenMP's own " + quote(name) +
                                    ", which kernels use; make it static");
  StringRef text(file.unit.source.text, file.unit.source.size);
  auto joins = [&](size_t at) { return llvm::isAlnum(text[at]) || text[at] == '_'; };
  for (size_t at = text.find(name, 1); at != StringRef::npos; at = text.find(name, at + 1)) {
    const struct line *line = file.line(at);
    bool in_string = text.slice(line->range.begin, at).count('"') % 2;
    if (line->kind == LINE_CODE && !in_string && !joins(at - 1) && !joins(at + name.size()))
      file.replace({at, at + name.size()}, "kpar_" + name.str());
  }
}

void select_openmp(File &file) {
  const omp_constructs of_simd =
      OMP_SET(OMP_SIMD) | OMP_SET(OMP_DECLARE_SIMD) | OMP_SET(OMP_DECLARE_REDUCTION);
  EACH(line, file.unit.source.lines) {
    if (line->kind != LINE_OPENMP) continue;
    const omp_directive &directive = directive_on(file, line);
    bool for_simd =
        file.options.openmp_simd && directive.constructs && !(directive.constructs & ~of_simd);
    line->dropped = !file.options.openmp && !for_simd;
    const omp_clause *list = omp_find_clause(&directive, OMP_ARGUMENT);
    if (!list || directive.constructs != OMP_SET(OMP_THREADPRIVATE)) continue;
    EACH(item, list->items) { file.thread_private.insert(item->variable); }
  }
  for (const char *name : {"omp_get_thread_num", "omp_get_num_threads", "omp_get_max_threads"})
    rename_stand_in(file, name);
}

void check_openmp_round(File &file, const Nest &kernel) {
  for (const FunctionDecl *function : kernel.callees->functions())
    if (function->getName() == "omp_get_thread_num")
      file.error(kernel.directive,
                 "this stand-in for 'omp_get_thread_num' would give all threads one number; use "
                 "'reduce' or 'private' in place of data for each thread",
                 kernel.callees->chain(function));
  const ParentMap &parents = file.parents(kernel.function);
  for (const Stmt *node = kernel.directive.statement(); node; node = parents.getParent(node)) {
    size_t at = file.in_code(node) ? file.offset(node) : file.line(node)->next_code;
    bool own = at == kernel.range.begin;
    for (struct line *line : pragmas_before(file.unit.source, at)) {
      if (line->dropped) continue;
      if (own && (line->kind == LINE_OPENACC ? has_construct(file, line, of_acc_loops)
                                             : is_whole_loop(file, line)))
        line->dropped = true;
      else if (is_openmp(file, line, starts_threads | OMP_SET(OMP_SIMD) | (own ? shares_loop : 0)))
        file.error(kernel.directive,
                   "a kernel inside an OpenMP parallel region would run in full in every thread; "
                   "remove the 'omp' directive, or move the kernel out",
                   {{line->range.begin, "the OpenMP directive is here"}});
    }
  }
}

// Whether the body changes an array or a struct of this name that its iterations share.
static bool changes_shared(const File &file, const Nest &nest, StringRef name, bool is_private) {
  return llvm::any_of(nest.uses, [&](const Use &use) {
    const VarDecl *root = use.place.root;
    if (!root || root->getName() != name || use.kind == Use::Read || use.atomic ||
        use.is_hidden() || nest.owns(file, root) || nest.target_of(use))
      return false;
    if (!is_private) return !use.place.steps.empty();
    return use.place.storage() && !is_scalar(root->getType()) &&
           fate_of(file, nest.function, use) != Fate::Read;
  });
}

static void require_repeated(const File &file, const Nest &nest, const struct line *line,
                             StringRef name, bool is_private, const string &how) {
  if (changes_shared(file, nest, name, is_private))
    file.error(nest.directive,
               "this directive replaces one that " + how + "; name it here too, in " +
                   quote(is_private ? "private" : "reduce"),
               {{line->range.begin, "the other directive is here"}});
}

static bool is_listed(const omp_directive &directive, StringRef name) {
  EACH(clause, directive.clauses) {
    EACH(item, clause->items) {
      if (item->variable == name) return true;
    }
  }
  return false;
}

// default(private) and default(firstprivate) cover every variable that no clause lists.
static void check_default(const File &file, const Nest &nest, const struct line *line) {
  const omp_directive &directive = directive_on(file, line);
  const omp_clause *clause = omp_find_clause(&directive, OMP_DEFAULT);
  if (!clause || !clause->values.count ||
      !StringRef(directive.tokens[clause->values.items[0].begin]).ends_with("private"))
    return;
  for (const Use &use : nest.uses)
    if (const VarDecl *variable = use.place.storage();
        variable && !is_listed(directive, variable->getName()))
      require_repeated(file, nest, line, variable->getName(), true,
                       "makes " + quote(variable) + " private by default");
}

static void check_repeated(const File &file, const Nest &nest, const struct line *line,
                           bool with_privates = true) {
  const omp_directive &directive = directive_on(file, line);
  if (directive.error)
    file.warning(line->range.begin, "kpar cannot read all of this directive, so it may miss a "
                                    "private or reduction clause: " +
                                        string(directive.error));
  EACH(clause, directive.clauses) {
    bool is_private =
        llvm::is_contained({OMP_PRIVATE, OMP_FIRSTPRIVATE, OMP_LASTPRIVATE}, clause->kind);
    if (is_private ? !with_privates : clause->kind != OMP_REDUCTION) continue;
    EACH(item, clause->items) {
      require_repeated(file, nest, line, item->variable, is_private,
                       "names " + quote(item->variable) + " in a " + clause->name + " clause");
    }
  }
  check_default(file, nest, line);
}

// Each thread of an `omp parallel` region has the variables that the region declares.
static void check_region(const File &file, const Nest &nest, const Stmt *region,
                         const struct line *line) {
  check_repeated(file, nest, line);
  llvm::SetVector<const VarDecl *> declared;
  for (const Use &use : nest.uses)
    if (const VarDecl *variable = use.place.storage();
        variable && variable->hasLocalStorage() && file.within(variable, file.range(region)))
      declared.insert(variable);
  for (const VarDecl *variable : declared)
    if (changes_shared(file, nest, variable->getName(), true))
      file.error(nest.directive,
                 "under OpenMP each thread has its own " + quote(variable) +
                     ", but these iterations would share it; name it in 'private' or 'reduce'",
                 {{line->range.begin, "the OpenMP directive is here"}});
}

// A scalar that needs a clause is found anyway, but an array would be shared without a word.
void check_replaced_clauses(const File &file, const Nest &nest) {
  bool in_openmp = false, in_openacc = false;
  for (const struct line *line : pragmas_before(file.unit.source, nest.range.begin)) {
    check_repeated(file, nest, line);
    if (has_construct(file, line, shares_loop) && !has_construct(file, line, starts_threads))
      (line->kind == LINE_OPENMP ? in_openmp : in_openacc) = true;
  }
  const ParentMap &parents = file.parents(nest.function);
  for (const Stmt *node = nest.directive.carrier; (node = parents.getParent(node));)
    for (const struct line *line : pragmas_before(file.unit.source, file.offset(node))) {
      if (in_openmp && is_openmp(file, line, starts_threads)) check_region(file, nest, node, line);
      // What is private to an OpenACC gang may be shared by the iterations of an inner loop.
      if (in_openacc && line->kind == LINE_OPENACC && !has_construct(file, line, shares_loop))
        check_repeated(file, nest, line, false);
    }
}

void check_openmp_within(File &file, struct range range, bool in_function, bool on_host) {
  const omp_constructs of_team = OMP_SET(OMP_FOR) | OMP_SET(OMP_BARRIER) | OMP_SET(OMP_SINGLE) |
                                 OMP_SET(OMP_MASKED) | OMP_SET(OMP_SECTIONS) |
                                 OMP_SET(OMP_ORDERED) | OMP_SET(OMP_TASK);
  bool has_own_threads = false;
  for (struct line *line = file.line(range.begin); line->range.end < range.end; line++) {
    has_own_threads |= in_function && is_openmp(file, line, OMP_SET(OMP_PARALLEL));
    if (!in_function && (line->kind == LINE_OPENACC || is_whole_loop(file, line)))
      line->dropped = true;
    if (is_openmp(file, line, OMP_SET(OMP_CRITICAL)) && !(on_host && !line->dropped))
      file.error(line->range.begin, "a kernel cannot keep other iterations out of 'omp critical'; "
                                    "use 'reduce', or '#pragma kpar atomic' for each update");
    else if (!line->dropped && !has_own_threads && is_openmp(file, line, of_team) &&
             !has_construct(file, line, starts_threads))
      file.error(line->range.begin, "this OpenMP directive would act on the threads of the kernel "
                                    "that reaches it; remove it");
  }
}

} // namespace kpar
