// Prints C as C++ for the device. It knows a list of node kinds, spells out every conversion, and
// refuses the rest: text that meant something else in C++ would be silently wrong.
#ifndef KPAR_FRONTEND_PRINTER_H
#define KPAR_FRONTEND_PRINTER_H

#include "device_types.h"

namespace kpar {

// What all kernels of a file share on the device.
struct DeviceFile {
  explicit DeviceFile(File &file) : file(file), types(file) {}

  File &file;
  DeviceTypes types;
  string suffix; // keeps symbols apart where files are linked
  string declarations, functions;
  llvm::DenseMap<const FunctionDecl *, unsigned> printed; // with their KPAR_MAY_FAIL and such
  llvm::DenseMap<const Decl *, string> names;             // of functions, globals and constants
  llvm::DenseSet<const FunctionDecl *> exported;
  std::map<string, unsigned> kernel_names; // how often each name and symbol was given

  string function_name(const FunctionDecl *function, bool defined);
  string global_name(const VarDecl *variable);
  unsigned print_functions(const Callees &callees, const Note &reason); // returns their flags
  unsigned print_function(const FunctionDecl *function, vector<Note> chain);
};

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
  string fresh_name(StringRef wanted);
  string name_of(Root &root);
  string pass(const string &text, const string &host); // a long that the host computes
  string refuse(Where where, const string &what);      // returns a stand-in
  string extent(QualType type, Where where);           // of the fixed-size elements in it
  size_t request(const string &text, const string &bytes, size_t alignment,
                 kpar_scratch_owner owner, kpar_scratch_level level);
  string function_name(const Expr *name);
  string signature(const FunctionDecl *function, const string &name);

  // print_expressions.cpp
  string expression(const Expr *node);
  string as(QualType type, const Expr *node);
  string convert(QualType to, QualType from, const string &value);
  string effect(const Stmt *node); // its value is not used
  string condition(const Expr *node, bool as_operand = false);

  // print_statements.cpp
  string statement(const Stmt *node);
  string line(const Stmt *node);
  string loop_hints(const Stmt *loop) const;
  string case_label(const SwitchCase *label);
  string label_name(const LabelDecl *label);

  // print_declarations.cpp. `owner` asks for memory that a group of threads shares.
  Declaration declare(const Decl *declaration, std::optional<kpar_scratch_owner> owner = {});
  string declare_private(const Private &own, std::optional<kpar_scratch_owner> owner = {});
  string declare_extents(QualType type);
  bool promise_shared(size_t bytes);
  string define(const string &type, const string &name, const string &value) const;
  string constant(QualType type, const Expr *value);

  // What the text says in place of the tree. Whoever opens a scope saves and restores it.
  struct Names {
    llvm::DenseMap<const VarDecl *, string> variables;
    llvm::DenseMap<const Expr *, string> expressions;
    llvm::DenseMap<const Stmt *, std::pair<const Target *, const Update *>> merges;
  } names;

  DeviceTypes &types;
  string temporaries; // to be declared before all else
  unsigned flags = 0;
  bool in_scan = false;

private:
  string variable(const DeclRefExpr *name);
  string number(QualType type, const APValue &value, Where where);
  std::optional<string> folded(const Expr *node);
  string tight(const Expr *node);
  string conversion(const CastExpr *cast);
  string unary(const UnaryOperator *operation);
  string binary(const BinaryOperator *operation);
  string moved(const Expr *pointer, const string &sign, const Expr *distance);
  string modify(const Expr *node, const Expr *lvalue, BinaryOperatorKind kind, const Expr *operand,
                bool postfix);
  string choice(const AbstractConditionalOperator *operation);
  string size(const UnaryExprOrTypeTraitExpr *operation);
  string statement_expression(const StmtExpr *block);
  string compound_literal(const CompoundLiteralExpr *literal);
  void stores(const string &object, QualType type, const Expr *value, vector<string> &out);
  string place(const VarDecl *variable, std::optional<kpar_scratch_owner> owner);
  string storage(const VarDecl *variable, const string &name, const string &type,
                 const string &bytes, std::optional<string> known,
                 std::optional<kpar_scratch_owner> owner);

  string block(const Stmt *node);
  string for_loop(const ForStmt *loop);
  string branch(const IfStmt *node);
  string directive(const Directive &directive);
  string merge(const Target &target, const Update &update);

  // print_calls.cpp
  string call(const CallExpr *node);
  string arguments(const Call &call, size_t first = 0);
  string atomic_builtin(const AtomicExpr *operation);
  string atomic_statement(const AtomicUpdate &atomic);

  DeviceFile &device;
  File &file;
  const FunctionDecl *function;
  Captures *captures;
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
