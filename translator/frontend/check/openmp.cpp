// The user's own OpenMP. The host output is always compiled with -fopenmp, so pragmas that the user
// did not ask for are dropped.
#include "rules.h"

namespace kpar {

static bool begins_with(const struct line *line, std::initializer_list<const char *> openings) {
  return line->kind == LINE_OPENMP &&
         llvm::any_of(openings, [&](const char *words) { return after_words(line->words, words); });
}

static bool is_whole_loop(const struct line *line) {
  return begins_with(line, {"omp parallel for", "omp parallel loop", "omp simd", "omp taskloop",
                            "omp target teams", "omp target parallel", "omp target simd"});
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

// The names in the lists of a pragma's clauses that end in `word`.
static SmallVector<StringRef, 4> listed_names(StringRef pragma, StringRef word) {
  SmallVector<StringRef, 4> names, items;
  for (size_t at = pragma.find(word); at != StringRef::npos; at = pragma.find(word, at + 1)) {
    StringRef list = pragma.substr(at + word.size()).ltrim();
    if (!list.consume_front("(")) continue;
    list = list.split(')').first;
    (word == "reduction" ? list.split(':').second : list).split(items, ',');
  }
  for (StringRef item : items) names.push_back(item.split('[').first.trim());
  return names;
}

void select_openmp(File &file) {
  EACH(line, file.unit.source.lines) {
    if (line->kind != LINE_OPENMP) continue;
    bool for_simd = file.options.openmp_simd &&
                    begins_with(line, {"omp simd", "omp declare simd", "omp declare reduction"});
    line->dropped = !file.options.openmp && !for_simd;
    for (StringRef name : listed_names(line->words, "threadprivate"))
      file.thread_private.insert(name.str());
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
      if (own && is_whole_loop(line))
        line->dropped = true;
      else if (begins_with(line, {"omp parallel", "omp teams", "omp target teams",
                                  "omp target parallel", "omp simd"}) ||
               (own && begins_with(line, {"omp for", "omp loop"})))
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

static void check_repeated(const File &file, const Nest &nest, const struct line *line) {
  for (StringRef word : {"private", "reduction"})
    for (StringRef name : listed_names(line->words, word))
      if (changes_shared(file, nest, name, word == "private"))
        file.error(nest.directive,
                   "this directive replaces one that names " + quote(name) + " in a " + word.str() +
                       " clause; name it here too, in " +
                       quote(word == "private" ? "private" : "reduce"),
                   {{line->range.begin, "the other directive is here"}});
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
  bool in_region = false;
  for (const struct line *line : pragmas_before(file.unit.source, nest.range.begin)) {
    if (line->kind == LINE_OPENMP || after_words(line->words, "acc"))
      check_repeated(file, nest, line);
    in_region |= begins_with(line, {"omp for"});
  }
  const ParentMap &parents = file.parents(nest.function);
  for (const Stmt *node = nest.directive.carrier; in_region && (node = parents.getParent(node));)
    for (const struct line *line : pragmas_before(file.unit.source, file.offset(node)))
      if (begins_with(line, {"omp parallel"})) check_region(file, nest, node, line);
}

void check_openmp_within(File &file, struct range range, bool in_function, bool on_host) {
  bool has_own_threads = false;
  for (struct line *line = file.line(range.begin); line->range.end < range.end; line++) {
    has_own_threads |= in_function && begins_with(line, {"omp parallel"});
    if (!in_function && is_whole_loop(line)) line->dropped = true;
    if (begins_with(line, {"omp critical"}) && !(on_host && !line->dropped))
      file.error(line->range.begin, "a kernel cannot keep other iterations out of 'omp critical'; "
                                    "use 'reduce', or '#pragma kpar atomic' for each update");
    else if (!line->dropped && !has_own_threads &&
             begins_with(line, {"omp for", "omp barrier", "omp single", "omp master", "omp masked",
                                "omp sections", "omp ordered", "omp task"}))
      file.error(line->range.begin, "this OpenMP directive would act on the threads of the kernel "
                                    "that reaches it; remove it");
  }
}

} // namespace kpar
