// The user's own OpenMP. The host output is always compiled with -fopenmp, so pragmas that the user
// did not ask for are dropped.
#include "sites.h"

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
    const struct line *line = source_line(&file.unit.source, at);
    bool in_string = text.slice(line->range.begin, at).count('"') % 2;
    if (line->kind == LINE_CODE && !in_string && !joins(at - 1) && !joins(at + name.size()))
      file.replace({at, at + name.size()}, "kpar_" + name.str());
  }
}

void select_openmp(File &file) {
  EACH(line, file.unit.source.lines) {
    if (line->kind != LINE_OPENMP) continue;
    bool for_simd = file.options.openmp_simd &&
                    begins_with(line, {"omp simd", "omp declare simd", "omp declare reduction"});
    line->dropped = !file.options.openmp && !for_simd;
    const char *list = line->dropped ? nullptr : after_words(line->words, "omp threadprivate");
    SmallVector<StringRef, 4> names;
    llvm::SplitString(list ? list : "", names, "(), \t");
    for (StringRef name : names) file.thread_private.insert(name.str());
  }
  for (const char *name : {"omp_get_thread_num", "omp_get_num_threads", "omp_get_max_threads"})
    rename_stand_in(file, name);
}

void check_openmp_round(File &file, const Nest &kernel) {
  const ParentMap &parents = file.parents(kernel.function);
  for (const Stmt *node = kernel.directive.statement(); node; node = parents.getParent(node)) {
    size_t at = source_line(&file.unit.source, file.offset(node))->kind == LINE_CODE
                    ? file.offset(node)
                    : source_line(&file.unit.source, file.offset(node))->next_code;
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

void check_openmp_within(File &file, struct range range, bool in_function, bool on_host) {
  bool has_own_threads = false;
  for (struct line *line = source_line(&file.unit.source, range.begin); line->range.end < range.end;
       line++) {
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
