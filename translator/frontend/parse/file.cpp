// Positions in the file, and the text of its parts.
#include "file.h"

namespace kpar {

vector<struct line *> pragmas_before(const struct source &source, size_t offset) {
  vector<struct line *> found;
  struct line *line = source_line(&source, offset);
  if (line->next_code != offset) return found;
  while (line-- != source.lines.items && line->kind != LINE_CODE)
    if (line->words) found.insert(found.begin(), line);
  return found;
}

size_t flat_offset(const SourceManager &sources, SourceLocation location) {
  auto [id, offset] = sources.getDecomposedExpansionLoc(location);
  return id == sources.getMainFileID() ? offset : 0;
}

size_t File::offset(SourceLocation location) const {
  return flat_offset(ast.getSourceManager(), location);
}

size_t File::offset(Where where) const {
  return where.location.isValid() ? offset(where.location) : where.offset;
}

struct range File::range(SourceRange tokens) const {
  const SourceManager &sources = ast.getSourceManager();
  SourceLocation last = sources.getExpansionRange(tokens.getEnd()).getEnd();
  return {offset(tokens.getBegin()),
          offset(last) + Lexer::MeasureTokenLength(last, sources, ast.getLangOpts())};
}

static const Stmt *last_substatement(const Stmt *statement) {
  if (const auto *branch = dyn_cast<IfStmt>(statement))
    return branch->getElse() ? branch->getElse() : branch->getThen();
  if (const auto *loop = dyn_cast<ForStmt>(statement)) return loop->getBody();
  if (const auto *loop = dyn_cast<WhileStmt>(statement)) return loop->getBody();
  if (const auto *choice = dyn_cast<SwitchStmt>(statement)) return choice->getBody();
  if (const auto *label = dyn_cast<SwitchCase>(statement)) return label->getSubStmt();
  if (const auto *label = dyn_cast<LabelStmt>(statement)) return label->getSubStmt();
  if (const auto *marked = dyn_cast<AttributedStmt>(statement)) return marked->getSubStmt();
  return nullptr;
}

struct range File::range(const Stmt *statement) const {
  struct range whole = range(statement->getSourceRange());
  const Directive *own = directive(statement);
  if (own) whole.begin = own->line.begin;
  if (own && !governs_statement(own->kind())) return own->line;
  if (const Stmt *last = last_substatement(statement)) return {whole.begin, range(last).end};
  if (isa<CompoundStmt, NullStmt, DeclStmt>(statement)) return whole;
  while (whole.end < unit.source.size &&
         (unit.source.text[whole.end] != ';' || !in_code(whole.end)))
    whole.end++;
  return {whole.begin, std::min(whole.end + 1, unit.source.size)};
}

bool File::within(Where where, struct range range) const {
  size_t at = offset(where);
  return at >= range.begin && at < range.end;
}

string File::code(const Expr *expression) const {
  return StringRef(source_code(&unit.source, range_of(expression))).trim().str();
}

size_t File::size_of(QualType type) const {
  if (type->isVoidType() || type->isFunctionType()) return 1;
  if (type->isIncompleteType() || !type->isConstantSizeType()) return 0;
  return static_cast<size_t>(ast.getTypeSizeInChars(type).getQuantity());
}

void File::error(Where where, const string &text, const vector<Note> &notes) const {
  Report::Message message = {{"error", offset(where), text}};
  for (const Note &note : notes) message.push_back({"note", offset(note.where), note.text});
  report.add(message);
}

void File::warning(Where where, const string &text) const {
  if (options.warnings) report.add({{"warning", offset(where), text}});
}

bool File::report_parse_errors(struct range range) const {
  auto before = [](const Report::Message &message, size_t at) { return message[0].offset < at; };
  auto first = std::lower_bound(parse_errors.begin(), parse_errors.end(), range.begin, before);
  auto last = std::lower_bound(first, parse_errors.end(), range.end + 1, before);
  std::for_each(first, last, [&](const Report::Message &message) { report.add(message); });
  return first != last;
}

vector<const FunctionDecl *> File::definitions() const {
  vector<const FunctionDecl *> found;
  for (const Decl *declaration : ast.getTranslationUnitDecl()->decls())
    if (const auto *function = dyn_cast<FunctionDecl>(declaration);
        function && function->doesThisDeclarationHaveABody() && function->getBody())
      found.push_back(function);
  return found;
}

const ParentMap &File::parents(const FunctionDecl *function) const {
  auto &map = parent_maps[function];
  if (!map) map = std::make_unique<ParentMap>(function->getBody());
  return *map;
}

struct site &File::add_site(site_kind kind, struct range range) {
  struct site &site = *APPEND(unit.sites);
  site.kind = kind;
  site.range = range;
  return site;
}

struct site &File::add_site(site_kind kind, const Directive &directive) {
  struct site &site = add_site(kind, range(directive.carrier));
  site.directive = directive.kind();
  if (governs_statement(directive.kind())) site.statement = range(directive.statement());
  return site;
}

void File::replace(struct range range, const string &text) {
  replacements[{range.begin, -static_cast<long>(range.end)}] = text;
}

string File::replaced(struct range range) const {
  string text;
  for (auto it = replacements.lower_bound({range.begin, -static_cast<long>(range.end)});
       it != replacements.end() && it->first.first < range.end; ++it) {
    if (it->first.first < range.begin) continue;
    text += source_code(&unit.source, {range.begin, it->first.first}) + it->second;
    range.begin = static_cast<size_t>(-it->first.second);
  }
  return text + source_code(&unit.source, range);
}

void File::add_replacement_sites() {
  for (const auto &[where, text] : replacements)
    add_site(SITE_TEXT, {where.first, static_cast<size_t>(-where.second)}).text = keep(text);
}

} // namespace kpar
