// Reads of a variable that Clang's control-flow graph does not show.
#include "liveness.h"

namespace kpar {

namespace {

// The offsets of an identifier in some text, outside strings and comments.
vector<size_t> spellings(const File &file, struct range range, StringRef name) {
  const char *text = file.unit.source.text;
  string copy(text + range.begin, range.end - range.begin);
  Lexer lexer(SourceLocation(), file.ast.getLangOpts(), copy.data(), copy.data(),
              copy.data() + copy.size());
  vector<size_t> found;
  for (bool last = false; !last;) {
    Token token;
    last = lexer.LexFromRawLexer(token);
    if (token.is(tok::raw_identifier) && token.getRawIdentifier() == name)
      found.push_back(range.begin + (token.getRawIdentifier().data() - copy.data()));
  }
  return found;
}

// These clauses only say whose the variable is; what the construct does with it is in its body.
bool is_merely_listed(const File &file, const struct line *line, size_t offset) {
  StringRef before(file.unit.source.text + line->range.begin, offset - line->range.begin);
  auto [clause, list] = before.rsplit('(');
  clause = clause.rtrim();
  return !list.contains(')') && !list.contains('[') &&
         (clause.ends_with("private") || clause.ends_with("shared"));
}

} // namespace

ArrayRef<struct line> lines_of(const File &file, struct range range) {
  return {file.line(range.begin), file.line(range.end) + 1};
}

bool is_active_openmp(const File &file, const struct line &line) {
  return line.kind == LINE_OPENMP && !line.dropped &&
         (file.options.openmp || file.options.openmp_simd);
}

vector<size_t> reads_by_clauses(const File &file, struct range range, const VarDecl *variable) {
  vector<size_t> reads;
  for (const struct line &line : lines_of(file, range))
    if (is_active_openmp(file, line))
      for (size_t offset : spellings(file, line.range, variable->getName()))
        if (!is_merely_listed(file, &line, offset)) reads.push_back(offset);
  return reads;
}

bool is_hidden_by_clause(const File &file, const struct line &line, const VarDecl *variable) {
  return llvm::any_of(spellings(file, line.range, variable->getName()), [&](size_t offset) {
    StringRef before(file.unit.source.text + line.range.begin, offset - line.range.begin);
    StringRef clause = before.rsplit('(').first.rtrim();
    return clause.ends_with("private") && !clause.ends_with("lastprivate");
  });
}

// What Clang skips after an error, such as a nested function of GCC's, is missing from its tree.
std::optional<size_t> unparsed_mention(const File &file, const FunctionDecl *function,
                                       const VarDecl *variable) {
  struct range body = file.range(function->getBody());
  if (llvm::none_of(file.parse_errors, [&](const Report::Message &error) {
        return file.within(error[0].offset, body);
      }))
    return std::nullopt;
  std::set<size_t> known;
  walk_text(file, function->getBody(), [&](const Stmt *node) {
    if (const auto *name = dyn_cast<DeclRefExpr>(node); name && !name->containsErrors())
      known.insert(file.offset(name));
    if (const auto *member = dyn_cast<MemberExpr>(node))
      known.insert(file.offset(member->getMemberLoc()));
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      for (const Decl *declared : declarations->decls()) known.insert(file.offset(declared));
  });
  for (size_t offset : spellings(file, body, variable->getName()))
    if (file.in_code(offset) && !known.count(offset)) return offset;
  return std::nullopt;
}

} // namespace kpar
