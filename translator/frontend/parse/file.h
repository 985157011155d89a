// One file being translated: its syntax tree, its directives, and the model that is being filled.
#ifndef KPAR_FRONTEND_FILE_H
#define KPAR_FRONTEND_FILE_H

#include "pragma.h"
#include "report.h"

extern "C" {
#include "../../model/openmp.h"
#include "../../model/semantics.h"
}

namespace kpar {

struct Options {
  bool cuda = false, explain = false, warnings = true;
  bool openmp = false, openmp_simd = false; // the user's own pragmas are active
  semantics_timeline host = {};             // what the host compiler makes of each part of the file

  const struct semantics &semantics() const { return host.items[0].semantics; } // at the start
};

// An offset in the preprocessed text, or a node that stands for its own.
struct Where {
  size_t offset = 0;
  SourceLocation location;
  Where(size_t offset) : offset(offset) {}
  Where(const Stmt *statement) : location(statement->getBeginLoc()) {}
  Where(const Decl *declaration) : location(declaration->getLocation()) {}
  Where(const Directive &directive) : offset(directive.offset) {}
};

struct Note {
  Where where;
  string text;
};

// The user's own `#pragma omp` and `#pragma acc`, active or not, by their lines.
using OpenMPDirectives = std::map<const struct line *, omp_directive>;

struct FunctionUses;
enum class Fate;

struct File {
  File(ASTContext &ast, const Options &options, struct unit &unit, Report &report,
       std::deque<Directive> &directives, const OpenMPDirectives &openmp,
       const vector<Report::Message> &parse_errors)
      : ast(ast), options(options), unit(unit), report(report), directives(directives),
        openmp(openmp), parse_errors(parse_errors) {}

  ASTContext &ast;
  const Options &options;
  struct unit &unit;
  Report &report;
  std::deque<Directive> &directives;
  const OpenMPDirectives &openmp;
  const vector<Report::Message> &parse_errors; // Clang's; they count only where a kernel looks

  llvm::DenseMap<const Stmt *, const Directive *> carriers;
  std::map<size_t, struct hints> hints;           // by where their loop begins
  llvm::DenseSet<const VarDecl *> shared_globals; // scalars that are not passed by value
  llvm::DenseMap<const VarDecl *, const Directive *> scratch_directives;
  llvm::DenseSet<const VarDecl *> addressed_constants; // whose address some function takes
  std::set<string> thread_private;                     // by `omp threadprivate`, active or not
  bool device_may_contract = true;                     // nvcc has one setting for the whole file
  unsigned last_id = 0;

  const Directive *directive(const Stmt *statement) const { return carriers.lookup(statement); }

  size_t offset(SourceLocation location) const;
  size_t offset(Where where) const;
  struct range range(SourceRange tokens) const;
  struct range range(const Stmt *statement) const; // of a statement, with its semicolon
  struct range range_of(const Expr *expression) const {
    return range(expression->getSourceRange());
  }
  bool within(Where where, struct range range) const;
  struct line *line(Where where) const { return source_line(&unit.source, offset(where)); }
  bool in_code(Where where) const { return line(where)->kind == LINE_CODE; } // not in a pragma
  string code(const Expr *expression) const;
  size_t size_of(QualType type) const;

  void error(Where where, const string &text, const vector<Note> &notes = {}) const;
  void warning(Where where, const string &text) const;
  bool report_parse_errors(struct range range) const; // true if there were any

  vector<const FunctionDecl *> definitions() const;
  const ParentMap &parents(const FunctionDecl *function) const;

  // It holds until the next one is added.
  struct site &add_site(site_kind kind, struct range range);
  struct site &add_site(site_kind kind, const Directive &directive);

  // The host output has `text` in place of the range. Of two for one range, the later holds.
  void replace(struct range range, const string &text);
  string replaced(struct range range) const;
  void add_replacement_sites();

  // Answers that uses.cpp and addresses.cpp remember.
  mutable std::map<const FunctionDecl *, std::shared_ptr<FunctionUses>> uses;
  mutable std::map<std::pair<const VarDecl *, int>, Fate> fates;
  mutable std::map<const VarDecl *, bool> stored_addresses;

private:
  mutable std::map<const FunctionDecl *, std::unique_ptr<ParentMap>> parent_maps;
  std::map<std::pair<size_t, long>, string> replacements; // by begin, the longest first
};

// In the preprocessed text; 0 for what Clang itself declares.
size_t flat_offset(const SourceManager &sources, SourceLocation location);

// The pragmas between the code at this offset and the code before it.
vector<struct line *> pragmas_before(const struct source &source, size_t offset);

} // namespace kpar

#endif
