// Host expressions for values of a kernel's body that are known before it starts. The kernel may
// never evaluate them, so they must not fault.
#ifndef KPAR_FRONTEND_LAUNCH_VALUES_H
#define KPAR_FRONTEND_LAUNCH_VALUES_H

#include "captures.h"

namespace kpar {

class LaunchValues {
public:
  LaunchValues(const File &file, Captures &captures)
      : file(file), captures(captures), kernel(*captures.kernel) {}

  std::optional<string> value_of(const Expr *expression);
  std::optional<string> bytes_of(QualType type);

  unsigned guesses = 0; // values so far that the device might find otherwise

private:
  std::optional<string> variable_value(const VarDecl *variable);
  std::optional<string> element_value(const Expr *lvalue);
  std::optional<string> call_value(const CallExpr *expression);
  std::optional<string> operation_value(const Expr *expression);

  const File &file;
  Captures &captures;
  const Nest &kernel;
  int depth = 0;
};

} // namespace kpar

#endif
