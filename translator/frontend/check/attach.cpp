// Finds each directive in the tree, and refuses those that stand where none can.
#include "capture_blocks.h"
#include "rules.h"

extern "C" {
#include "../../model/near_miss.h"
}

namespace kpar {

namespace {

using DirectivesByLine = std::map<size_t, Directive *>;

void split_condition(const Expr *condition, vector<const Expr *> &parts) {
  if (const auto *pair = dyn_cast<BinaryOperator>(condition->IgnoreImpCasts())) {
    split_condition(pair->getLHS(), parts);
    split_condition(pair->getRHS(), parts);
  } else if (const auto *cast = dyn_cast<CStyleCastExpr>(condition)) {
    parts.push_back(cast->getSubExpr());
  }
}

// Returns whether the function has any.
bool attach_in(File &file, const FunctionDecl *function, const DirectivesByLine &by_line) {
  bool any = false;
  walk_text(file, function->getBody(), [&](const Stmt *node) {
    const auto *carrier = dyn_cast<IfStmt>(node);
    auto found = carrier ? by_line.find(file.line(carrier)->range.begin) : by_line.end();
    if (found == by_line.end() || !carrier->getElse() || found->second->carrier) return;
    Directive &directive = *found->second;
    split_condition(carrier->getCond(), directive.expressions);
    if (directive.expressions.size() != directive.syntax.expressions.count ||
        carrier->getCond()->containsErrors())
      return;
    directive.carrier = carrier;
    file.carriers[carrier] = &directive;
    if (directive.kind() == DIRECTIVE_ATOMIC) fold_capture_block(file, directive);
    any = true;
  });
  return any;
}

std::map<size_t, const FunctionDecl *> functions_by_offset(const File &file) {
  std::map<size_t, const FunctionDecl *> functions;
  for (const Decl *declaration : file.ast.getTranslationUnitDecl()->decls())
    if (const auto *function = dyn_cast<FunctionDecl>(declaration);
        function && !function->isImplicit())
      functions[file.offset(function->getBeginLoc())] = function;
  return functions;
}

// Whether this file gives other files a definition of it.
bool is_offered(const FunctionDecl *definition) {
  return definition && definition->isExternallyVisible() &&
         (!definition->isInlined() || definition->isInlineDefinitionExternallyVisible());
}

llvm::SetVector<const FunctionDecl *> find_exported(const File &file) {
  llvm::SetVector<const FunctionDecl *> exported;
  std::map<size_t, const FunctionDecl *> functions = functions_by_offset(file);
  for (const Directive &directive : file.directives) {
    if (directive.syntax.error || directive.kind() != DIRECTIVE_FUNCTION) continue;
    size_t next = file.line(directive)->next_code;
    auto found = functions.lower_bound(next);
    if (found == functions.end() ||
        strpbrk(source_code(&file.unit.source, {next, found->first}), ";{}"))
      file.error(directive, "'function' must stand directly before a function, outside any other");
    else if (is_offered(found->second->getDefinition()))
      exported.insert(found->second->getDefinition());
  }
  return exported;
}

// Clang's own error there is only that it expected an expression.
bool stands_before_declaration(const File &file, const Directive &directive) {
  size_t next = file.line(directive)->next_code;
  return governs_statement(directive.kind()) && llvm::isAlpha(file.unit.source.text[next]) &&
         llvm::any_of(file.parse_errors, [&](const Report::Message &error) {
           return error[0].offset == next &&
                  (error[0].text == "expected expression" ||
                   StringRef(error[0].text).starts_with("unexpected type name"));
         });
}

void report_declaration(const File &file, const Directive &directive) {
  file.error(directive, directive.name() + " must stand before a statement, not a declaration; " +
                            (directive.kind() == DIRECTIVE_DATA
                                 ? "put braces round what it governs, or use 'enter data'"
                                 : "declare the variable before the directive"));
}

void report_unattached(const File &file, const Directive &directive, bool in_function) {
  // Clang drops a statement whose first line it cannot read.
  size_t next = file.line(directive)->next_code;
  bool has_statement = governs_statement(directive.kind()) && file.unit.source.text[next] != '}';
  size_t end = has_statement ? file.line(next)->range.end : directive.line.end;
  if (in_function && file.report_parse_errors({directive.line.begin, end})) return;
  file.error(directive,
             directive.name() + (governs_statement(directive.kind())
                                     ? " must stand before a statement in a function"
                                     : " must stand among the statements of a function"));
}

void report_near_misses(const File &file) {
  EACH(line, file.unit.source.lines) {
    const char *intended = line->words && !line->system ? intended_pragma(line->words) : nullptr;
    if (intended)
      file.error(line->range.end - strlen(line->words),
                 "this pragma would be ignored; did you mean '#pragma " + string(intended) + "'?");
  }
}

} // namespace

Attached attach_directives(File &file) {
  report_near_misses(file);
  DirectivesByLine by_line;
  for (Directive &directive : file.directives) {
    if (directive.syntax.error || directive.kind() == DIRECTIVE_FUNCTION) continue;
    if (!directive.borrowed && stands_before_declaration(file, directive))
      report_declaration(file, directive);
    else
      by_line[directive.line.begin] = &directive;
  }
  Attached attached = {{}, find_exported(file)};
  llvm::DenseSet<const Directive *> in_functions;
  for (const FunctionDecl *function : file.definitions()) {
    struct range body = file.range(function->getBody());
    auto first = by_line.lower_bound(body.begin), last = by_line.lower_bound(body.end);
    for (auto it = first; it != last; ++it) in_functions.insert(it->second);
    if (first != last && attach_in(file, function, by_line))
      attached.with_directives.insert(function);
  }
  for (auto [line, directive] : by_line)
    if (!directive->borrowed && !directive->carrier)
      report_unattached(file, *directive, in_functions.count(directive));
  return attached;
}

} // namespace kpar
