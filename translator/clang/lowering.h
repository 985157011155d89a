// Lowers Clang's tree to kpar's. It decides nothing about kernels: what it does not know becomes a
// NODE_OTHER, which is refused only if a GPU would have to run it.
#ifndef KPAR_CLANG_LOWERING_H
#define KPAR_CLANG_LOWERING_H

#include "dialect.h"

namespace kpar {

using Node = struct node;

// An lvalue that is not read stands for its address.
inline Node *as_value(Node *node) {
  return node->is_lvalue ? wrap(NODE_ADDRESS, pointer_to(node->type), node) : node;
}

class Lowering {
public:
  Lowering(struct unit &unit, ASTContext &ast, const WordNumbers &word_numbers)
      : unit(unit), ast(ast), word_numbers(word_numbers) {}
  void run();

private:
  // lowering.cpp
  size_t offset(SourceLocation at) const { return flat_offset(ast.getSourceManager(), at); }
  struct range range(SourceRange tokens) const;
  bool in_system_header(SourceLocation at) const { return line_at(&unit, offset(at))->system; }
  void lower_body(const FunctionDecl *definition);
  void note_unparsed_mentions(const FunctionDecl *definition);
  void note_static_mentions(const Stmt *initialiser);
  void add_file_variable(const VarDecl *declaration);
  void find_exported();

  // types.cpp
  const struct type *type_of(QualType type);
  void describe(struct type *made, QualType type);
  void describe_number(struct type *made, QualType type);
  struct record *record_of(const RecordDecl *declaration);
  bool has_pointers(QualType type);
  const struct field *field_of(const FieldDecl *field);
  struct variable *extent_of(const VariableArrayType *array);
  bool needs_evaluating(const Expr *operand) const;
  void declare_extents(QualType type, Node *parent);
  Node *with_extents(QualType type, Node *value);
  Node *scale_of(const struct type *pointer, struct range where);
  Node *bytes_of(const struct type *type, struct range where);
  void add_mentions_in(QualType type, Node *parent);

  // declarations.cpp
  struct variable *variable_of(const VarDecl *declaration);
  bool has_plain_layout(QualType type);
  bool has_literal_value(const VarDecl *declaration);
  void add_table(const VarDecl *declaration);
  Node *initialiser(const Expr *value);
  Node *list(const InitListExpr *list);
  void note_declarator(const VarDecl *declaration);
  void add_static_object(const VarDecl *declaration);
  Node *declare(const VarDecl *declaration);
  static Node *declare_hidden(const char *name, Node *value);
  void note_local_name(const NamedDecl *declaration);
  Node *declarations(const DeclStmt *statement);

  // calls.cpp
  bool is_the_systems(const FunctionDecl *function) const;
  struct function *function_of(const FunctionDecl *declaration);
  struct function *new_function(const FunctionDecl *declaration);
  struct function *defined_function(const FunctionDecl *definition);
  bool add_printing(const CallExpr *call, Node *made);
  Node *call(const CallExpr *call);
  Node *sync_builtin(const CallExpr *call);
  Node *atomic(const AtomicExpr *operation);

  // statements.cpp
  Node *lower(const Stmt *node); // a statement or an expression; null stays null
  Node *statement(const Stmt *node);
  Node *statement_by_kind(const Stmt *node);
  Node *new_statement(node_kind kind, const Stmt *node, std::initializer_list<Node *> parts);
  Node *block(const CompoundStmt *node);
  Node *loop(node_kind kind, const Stmt *node, const Expr *condition, const Stmt *body);
  Node *directive(const IfStmt *carrier);
  Node *for_clause(const Stmt *node);
  Node *case_value(const Expr *value);
  const struct label *label_of(const LabelDecl *declaration);

  // expressions.cpp
  Node *expression(const Expr *node);
  Node *expression_by_kind(const Expr *node);
  Node *chosen_part(const Expr *node); // null if it has none
  Node *compound_literal(const CompoundLiteralExpr *node);
  Node *literal(const Expr *node); // null if it is no string and no compound literal
  SourceLocation begin_of(const Expr *node);
  Node *new_expression(node_kind kind, const Expr *node, std::initializer_list<Node *> parts = {});
  Node *other(const Stmt *node, const char *problem);
  void add_unevaluated(Node *parent, const Stmt *part);
  Node *name(const DeclRefExpr *node);
  Node *element(const Expr *node, const Expr *pointer, const Expr *subscript);
  Node *member(const MemberExpr *access);
  Node *conversion(const CastExpr *cast);
  Node *unary(const UnaryOperator *operation);
  Node *binary_operation(const BinaryOperator *operation);
  Node *short_choice(const BinaryConditionalOperator *choice);
  Node *sequence(const StmtExpr *node);
  Node *size(const UnaryExprOrTypeTraitExpr *operation);
  Node *member_offset(const OffsetOfExpr *operation);

  // bit_fields.cpp
  bool is_int_to_gcc(const Node *operand) const;
  void promote_as_gcc(Node *made);

  // constants.cpp
  bool evaluate(const Expr *node, Node *made) const;
  void fold(const Expr *node, Node *made) const;
  Node *constant(const Expr *node); // null if it is none
  Node *string_node(const struct type *type, StringRef bytes, size_t width, struct range where);
  std::optional<bool> known_truth(const Expr *condition, const Node *made) const;
  bool can_be_entered(const Node *code) const;
  void drop_dead_sides(const Expr *condition, Node *branch) const;

  // semantics.cpp
  struct TypeSettings {
    bool reversed, own_layout, own_values;
  };
  TypeSettings settings_of(QualType type);
  const char *field_problem(QualType record, const FieldDecl *field);
  const char *list_problem(const InitListExpr *list);
  const char *name_problem(const ValueDecl *named);
  const char *literal_problem(const Expr *node) const;
  const char *precision_problem(const Expr *node) const;
  const char *auto_problem(const VarDecl *variable) const;
  const char *gpu_problem(const Expr *node);
  const char *gpu_problem_within(const Stmt *code);

  struct unit &unit;
  ASTContext &ast;
  const WordNumbers &word_numbers;

  llvm::DenseMap<QualType, const struct type *> types;
  llvm::DenseMap<const Decl *, struct record *> records;
  llvm::DenseMap<const Decl *, bool> pointer_holders;
  llvm::DenseMap<const Decl *, struct variable *> variables;
  llvm::DenseMap<const Expr *, struct variable *> hidden;    // extents, and what `?:` tests
  llvm::DenseMap<const Decl *, struct function *> functions; // that the file defines
  llvm::DenseMap<const Decl *, struct label *> labels;
  llvm::DenseMap<const struct line *, struct pragma *> pragmas;
  llvm::DenseMap<const Decl *, struct function *> callees;
  llvm::DenseMap<QualType, TypeSettings> settings;
  llvm::DenseMap<const Decl *, const char *> name_problems;
  llvm::DenseSet<const Decl *> valued;
  llvm::DenseSet<const Node *> promoted;                                    // see bit_fields.cpp
  llvm::DenseSet<std::pair<const Expr *, const Node *>> evaluated_in_types; // and where
  llvm::DenseMap<const Expr *, SourceLocation> beginnings;
  llvm::SetVector<const FunctionDecl *> bodies; // to be lowered
  vector<std::pair<struct function *, struct function *>>
      aliases; // replaceable ones, with their targets

  // Where the lowering is.
  struct function *function = nullptr;
  const struct pragma *clause_of = nullptr;
  bool in_table = false;
  size_t block_end = 0;
  size_t latest_entry = 0; // the offset of a label or a case
  llvm::StringMap<struct record *> local_records;
};

// The members that a list gives values, with them.
vector<std::pair<const FieldDecl *, const Expr *>> initialised_members(const InitListExpr *list);

} // namespace kpar

#endif
