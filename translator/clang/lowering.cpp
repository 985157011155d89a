// Lowers a file: each function of the user's, and those of system headers that they name.
#include "lowering.h"

namespace kpar {

struct range Lowering::range(SourceRange tokens) const {
  const SourceManager &sources = ast.getSourceManager();
  SourceLocation last = sources.getExpansionRange(tokens.getEnd()).getEnd();
  return {offset(tokens.getBegin()),
          offset(last) + Lexer::MeasureTokenLength(last, sources, ast.getLangOpts())};
}

// What Clang skips after an error, such as a nested function of GCC's, is missing from its tree. So
// every word of the text that the tree lacks may be a use of a variable with that name.
void Lowering::note_unparsed_mentions(const FunctionDecl *definition) {
  struct range body = function->body->range;
  ArrayRef<struct message> errors(unit.parse_errors.items, unit.parse_errors.count);
  auto first =
      llvm::partition_point(errors, [&](auto &error) { return error.offset < body.begin; });
  if (first == errors.end() || first->offset >= body.end) return;
  llvm::DenseSet<size_t> known;
  EACH_IN_TEXT (node, function->body) {
    if (node->kind == NODE_VARIABLE && !node->parent->is_broken) known.insert(node->range.begin);
    if (node->kind == NODE_DECLARE) known.insert(node->variable->offset);
    if (node->kind == NODE_MEMBER) known.insert(node->range.end - strlen(node->field->name));
  }
  string text(unit.source.text + body.begin, body.end - body.begin);
  Lexer lexer(SourceLocation(), ast.getLangOpts(), text.data(), text.data(),
              text.data() + text.size());
  llvm::StringSet<> unknown;
  for (bool last = false; !last;) {
    Token token;
    last = lexer.LexFromRawLexer(token);
    if (!token.is(tok::raw_identifier)) continue;
    size_t at = body.begin + (token.getRawIdentifier().data() - text.data());
    if (line_at(&unit, at)->kind == LINE_CODE && !known.count(at))
      unknown.insert(token.getRawIdentifier());
  }
  for (const Decl *declaration : definition->decls())
    if (const auto *local = dyn_cast<VarDecl>(declaration);
        local && unknown.count(local->getName()))
      variable_of(local)->is_named_elsewhere = true;
}

void Lowering::lower_body(const FunctionDecl *definition) {
  function = functions[definition->getCanonicalDecl()];
  function->semantics = new struct semantics(semantics_of(unit, definition));
  unit.ignores_types |= function->semantics->ignores_types != 0;
  Node *body = new_node(NODE_BLOCK, nullptr, range(definition->getBody()->getSourceRange()));
  for (const ParmVarDecl *parameter : definition->parameters()) {
    declare_extents(parameter->getType(), body);
    // The first size is no part of a parameter's type, but it is evaluated.
    const auto *array = dyn_cast<VariableArrayType>(parameter->getOriginalType().IgnoreParens());
    if (array && array->getSizeExpr() && array->getSizeExpr()->HasSideEffects(ast))
      add_child(body, for_clause(array->getSizeExpr()));
  }
  Node *own = statement(definition->getBody());
  EACH (part, own->children) add_child(body, *part);
  function->body = body;
  find_uses(body);
  note_unparsed_mentions(definition);
  local_records.clear();
  beginnings.clear();
  latest_entry = 0;
  *APPEND(unit.functions) = function;
}

// A static initialiser can only take an address.
void Lowering::note_static_mentions(const Stmt *initialiser) {
  if (!initialiser || isa<UnaryExprOrTypeTraitExpr>(initialiser)) return;
  const auto *name = dyn_cast<DeclRefExpr>(initialiser);
  if (const auto *named = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr)
    variable_of(named)->is_named_elsewhere = variable_of(named)->is_address_taken = true;
  for (const Stmt *part : initialiser->children()) note_static_mentions(part);
}

void Lowering::add_file_variable(const VarDecl *declaration) {
  note_static_mentions(declaration->getInit());
  if (declaration == declaration->getMostRecentDecl()) add_static_object(declaration);
}

void Lowering::find_exported() {
  std::map<size_t, const FunctionDecl *> by_offset;
  for (const Decl *declaration : ast.getTranslationUnitDecl()->decls())
    if (const auto *declared = dyn_cast<FunctionDecl>(declaration);
        declared && !declared->isImplicit())
      by_offset[offset(declared->getBeginLoc())] = declared;
  EACH (pragma, unit.pragmas) {
    if ((*pragma)->syntax.error || pragma_kind(*pragma) != DIRECTIVE_FUNCTION) continue;
    size_t next = line_at(&unit, (*pragma)->offset)->next_code;
    auto found = by_offset.lower_bound(next);
    if (found == by_offset.end() ||
        strpbrk(source_code(&unit.source, {next, found->first}), ";{}")) {
      error_at(&unit, (*pragma)->offset,
               "'function' must stand directly before a function, outside any other");
    } else if (const FunctionDecl *definition = found->second->getDefinition();
               definition && definition->getBody()) {
      struct function *marked = defined_function(definition);
      marked->is_exported = marked->is_offered;
    }
  }
}

void Lowering::run() {
  unit.types = {type_of(ast.VoidTy),           type_of(ast.BoolTy),
                type_of(ast.CharTy),           type_of(ast.IntTy),
                type_of(ast.LongTy),           type_of(ast.getSizeType()),
                type_of(ast.getWideCharType())};
  unit.keeps_ascii = keeps_ascii(file_semantics(unit));
  std::map<size_t, struct pragma *> by_offset;
  EACH (pragma, unit.pragmas) {
    if ((*pragma)->syntax.error) continue;
    pragmas[line_at(&unit, (*pragma)->offset)] = by_offset[(*pragma)->offset] = *pragma;
  }
  for (const Decl *declaration : ast.getTranslationUnitDecl()->decls()) {
    if (const auto *variable = dyn_cast<VarDecl>(declaration)) add_file_variable(variable);
    const auto *definition = dyn_cast<FunctionDecl>(declaration);
    if (!definition || !definition->doesThisDeclarationHaveABody() || !definition->getBody())
      continue;
    auto next = by_offset.lower_bound(offset(definition->getBeginLoc()));
    if (!in_system_header(definition->getLocation()) ||
        (next != by_offset.end() && next->first < offset(definition->getEndLoc())))
      defined_function(definition);
  }
  find_exported();
  for (size_t i = 0; i < bodies.size(); i++) lower_body(bodies[i]);
  for (auto [alias, target] : aliases) {
    struct function own = *alias;
    *alias = *target;
    alias->name = own.name;
    alias->offset = own.offset;
    alias->is_replaceable = true;
    alias->is_exported = false;
  }
  std::sort(unit.functions.items, unit.functions.items + unit.functions.count,
            [](auto *a, auto *b) { return a->range.begin < b->range.begin; });
}

} // namespace kpar
