// Prints C as C++ for the device. It knows a list of node kinds, spells out every conversion, and
// refuses the rest: text that meant something else in C++ would be silently wrong.
#ifndef KPAR_FRONTEND_PRINTER_H
#define KPAR_FRONTEND_PRINTER_H

#include "../analyse/launch_values.h"
#include "../parse/dialect.h"
#include "device_file.h"

namespace kpar {

struct AtomicSteps;

struct Declaration {
  string declare;    // for every thread that names the variable
  string initialise; // may be empty
};

class Printer {
public:
  // `captures` and `kernel` are null in a function. `chain` leads to it.
  Printer(DeviceFile &device, const FunctionDecl *function, const Stmt *body, Captures *captures,
          struct kernel *kernel, vector<Note> chain = {});

  // printer.cpp
  Printed fresh_name(StringRef wanted);
  Printed name_of(Root &root);
  Printed pass(const string &text, const string &value); // a long that the host computes
  Printed refuse(Where where, const string &what);       // returns a stand-in
  Printed extent(QualType type, Where where);            // of the fixed-size elements in it
  Printed function_name(const Expr *name);
  Printed signature(const FunctionDecl *function, const string &name);

  // expressions.cpp
  Printed expression(const Expr *node);
  Printed as(QualType type, const Expr *node);
  Printed effect(const Stmt *node); // its value is not used
  Printed condition(const Expr *node, bool as_operand = false);

  // statements.cpp
  Printed statement(const Stmt *node);
  Printed line(const Stmt *node);
  string loop_hints(const Stmt *loop) const;
  Printed case_label(const SwitchCase *label);
  Printed label_name(const LabelDecl *label);

  // loop_starts.cpp
  string hide_starts(const Stmt *loop) const;

  // declarations.cpp. `owner` asks for memory that a group of threads shares.
  Declaration declare(const Decl *declaration, std::optional<kpar_scratch_owner> owner = {});
  Printed declare_extents(QualType type);

  // storage.cpp
  Printed declare_private(const Private &own, std::optional<kpar_scratch_owner> owner = {});
  bool promise_shared(size_t bytes);
  size_t request(const string &text, const string &bytes, size_t alignment,
                 kpar_scratch_owner owner, kpar_scratch_level level);

  // What the text says in place of the tree. Whoever opens a scope saves and restores it.
  struct Names {
    llvm::DenseMap<const VarDecl *, string> variables;
    llvm::DenseMap<const Expr *, string> expressions;
    llvm::DenseMap<const Expr *, string> watched;           // values, and the flags that a NaN sets
    llvm::DenseMap<const Stmt *, const VarDecl *> literals; // compound ones that have a place
    llvm::DenseMap<const Stmt *, std::pair<const Target *, const Update *>> merges;
  } names;

  DeviceTypes &types;
  string temporaries; // to be declared before all else
  unsigned flags = 0;
  bool in_scan = false;

private:
  // printer.cpp
  Printed variable(const DeclRefExpr *name);

  // constants.cpp
  Printed number(QualType type, const APValue &value, Where where);
  std::optional<string> folded(const Expr *node);
  Printed constant(QualType type, const Expr *value);
  Printed table(QualType type, const Expr *value, StringRef wanted);
  Printed table_lvalue(QualType type, const Expr *value, StringRef wanted);
  Printed string_literal(const Expr *node);

  // expressions.cpp
  Printed by_kind(const Expr *node);
  Printed tight(const Expr *node);
  bool is_atomic_object(const Expr *lvalue) const;
  Printed convert(QualType to, QualType from, const string &value);
  Printed load(const CastExpr *cast);
  Printed conversion(const CastExpr *cast);
  Printed choice(const AbstractConditionalOperator *operation);
  Printed size(const UnaryExprOrTypeTraitExpr *operation);
  Printed member_offset(const OffsetOfExpr *operation);
  Printed statement_expression(const StmtExpr *block);
  Printed member(const MemberExpr *access);
  Printed element(const ArraySubscriptExpr *access);

  // operators.cpp
  const char *special_rules(BinaryOperatorKind kind, QualType left, QualType right) const;
  Printed arithmetic(BinaryOperatorKind kind, QualType left_type, const string &left,
                     QualType right_type, const string &right);
  bool needs_integer_address(QualType pointer) const;
  Printed moved(const Expr *pointer, const string &sign, const Expr *distance);
  Printed modify(const Expr *node, const Expr *lvalue, BinaryOperatorKind kind, const Expr *operand,
                 bool postfix);
  Printed increment(const UnaryOperator *operation);
  Printed unary(const UnaryOperator *operation);
  Printed logical(const BinaryOperator *operation);
  Printed assignment(const Expr *lvalue, const Expr *value);
  Printed odd_difference(const Expr *left, const Expr *right);
  Printed binary(const BinaryOperator *operation);

  // calls.cpp
  Printed call(const CallExpr *node);
  Printed arguments(const Call &call);

  // atomics.cpp
  AtomicSteps atomic_move(const AtomicExpr *operation, StringRef name, QualType type,
                          bool by_value);
  AtomicSteps atomic_arithmetic(const AtomicExpr *operation, StringRef name, QualType type,
                                bool moves_by_bytes);
  Printed atomic_builtin(const AtomicExpr *operation);
  Printed atomic_statement(const AtomicUpdate &atomic, Captured captured);

  // statements.cpp
  Printed block(const Stmt *node);
  Printed for_loop(const ForStmt *loop);
  Printed branch(const IfStmt *node);
  Printed return_statement(const ReturnStmt *exit);
  Printed directive(const Directive &directive);
  Printed merge(const Target &target, const Update &update);

  // declarations.cpp
  string define(const string &type, const string &name, const string &value) const;
  void stores(const string &object, QualType type, const Expr *value, vector<string> &out);
  Printed compound_literal(const CompoundLiteralExpr *literal);

  // storage.cpp
  Printed place(const VarDecl *variable, std::optional<kpar_scratch_owner> owner);
  Printed storage(const VarDecl *variable, const string &name, const string &type,
                  const string &bytes, std::optional<string> known,
                  std::optional<kpar_scratch_owner> owner);

  DeviceFile &device;
  File &file;
  const FunctionDecl *function;
  const struct semantics host; // what the host compiler makes of that function
  Captures *captures;
  std::optional<LaunchValues> launch;
  struct kernel *kernel;
  vector<Note> chain;
  bool has_jumps;      // C++ lets no jump pass an initialiser
  bool demands_shared; // by level(0), which then gets all there is
  size_t shared_bytes = 0;
  std::map<string, unsigned> taken;
  llvm::DenseMap<const Expr *, string> extents;
  llvm::DenseMap<const LabelDecl *, string> labels;
  const char *current_file = nullptr;
};

} // namespace kpar

#endif
