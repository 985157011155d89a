// One file being translated: its syntax tree, its directives, and the model that is being filled.
#ifndef KPAR_FRONTEND_FILE_H
#define KPAR_FRONTEND_FILE_H

#include "../libraries.h"

extern "C" {
#include "../../model/library.h"
#include "../../model/model.h"
}

namespace kpar {

using namespace clang;
using std::string;
using std::to_string;
using std::vector;

inline const char *keep(const string &text) { return copy_string(text.data(), text.size()); }
inline string quote(StringRef text) { return "'" + text.str() + "'"; }
inline string quote(const NamedDecl *declaration) { return quote(declaration->getName()); }

struct Options {
  bool cuda = false, explain = false, warnings = true;
  bool openmp = false, openmp_simd = false; // the user's own pragmas are active
  vector<string> flags;                     // the host compiler's
};

// Messages are kept until the end, and printed in the order of the file.
class Report {
public:
  struct Line {
    const char *severity;
    size_t offset;
    string text;
  };
  using Message = vector<Line>; // an error or a warning, and its notes

  explicit Report(const struct source &source) : source(source) {}
  void add(Message message);
  size_t errors() const { return error_count; }
  void print(llvm::raw_ostream &out) const;

private:
  const struct source &source;
  std::map<std::pair<size_t, string>, Message> messages;
  size_t error_count = 0;
};

// Clang meets a directive as `if ((void)(clause expression), ..., 0) {} else`, its carrier.
struct Directive {
  struct Word {
    string text;
    size_t offset;
  };
  struct directive syntax = {};
  vector<Word> words; // after `kpar`, with the macros in clauses expanded
  struct range line = {};
  size_t offset = 0;
  bool borrowed = false; // an `omp atomic`, which counts where a kernel reaches it
  const IfStmt *carrier = nullptr;
  vector<const Expr *> expressions;

  directive_kind kind() const { return syntax.kind; }
  string name() const { return quote(syntax.name); }
  const Stmt *statement() const { return carrier->getElse(); }
  const struct clause *find(clause_kind kind) const { return find_clause(&syntax, kind); }
  vector<const struct clause *> all(clause_kind kind) const;
  const Expr *expression(expression_id id) const { return id ? expressions[id - 1] : nullptr; }
  const Expr *value(clause_kind kind) const;
  string text(expression_id id) const;
  string text(const struct item &item) const;
  size_t at(const struct clause &clause) const { return words[clause.token].offset; }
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

struct File {
  File(ASTContext &ast, const Options &options, struct unit &unit, Report &report,
       std::deque<Directive> &directives, const vector<Report::Message> &parse_errors)
      : ast(ast), options(options), unit(unit), report(report), directives(directives),
        parse_errors(parse_errors) {}

  ASTContext &ast;
  const Options &options;
  struct unit &unit;
  Report &report;
  std::deque<Directive> &directives;
  const vector<Report::Message> &parse_errors; // Clang's; they count only where a kernel looks

  llvm::DenseMap<const Stmt *, const Directive *> carriers;
  std::map<size_t, struct hints> hints;           // by where their loop begins
  llvm::DenseSet<const VarDecl *> shared_globals; // scalars that are not passed by value
  llvm::DenseMap<const VarDecl *, const Directive *> scratch_directives;
  llvm::DenseSet<const VarDecl *> addressed_constants; // whose address some function takes
  std::set<string> thread_private;                     // by `omp threadprivate`, active or not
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
  string code(const Expr *expression) const;
  size_t size_of(QualType type) const;

  void error(Where where, const string &text, const vector<Note> &notes = {}) const;
  void warning(Where where, const string &text) const;
  bool report_parse_errors(struct range range) const; // true if there were any

  const ParentMap &parents(const FunctionDecl *function) const;

  // The host output has `text` in place of the range. Of two for one range, the later holds.
  void replace(struct range range, const string &text);
  string replaced(struct range range) const;
  void add_replacement_sites();

  // Parts of the above.
  mutable std::map<const FunctionDecl *, std::unique_ptr<ParentMap>> parent_maps;
  std::map<std::pair<size_t, long>, string> replacements; // by begin, the longest first
};

// The pragmas between the code at this offset and the code before it.
vector<struct line *> pragmas_before(const struct source &source, size_t offset);

// parse.cpp: runs Clang, and calls `translate` while the tree is alive.
void parse(struct unit &unit, const Options &options, Report &report,
           const std::function<void(File &)> &translate);

// translate.cpp: checks the file's directives and fills the model.
void translate(File &file);

} // namespace kpar

#endif
