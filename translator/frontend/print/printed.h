// Text whose printing may have declared types, taken names or added arguments.
//
// C++ leaves the order of the operands of `+` open, and with it the output would depend on the
// compiler that built kpar. So `+` takes one such text at most, and in_order takes any number.
#ifndef KPAR_FRONTEND_PRINTED_H
#define KPAR_FRONTEND_PRINTED_H

#include "../common.h"

namespace kpar {

struct Printed : string {
  Printed(string text) : string(std::move(text)) {}
  Printed(const char *text) : string(text) {}
};

template <class Left, class Right,
          class = std::enable_if_t<std::is_same_v<Left, Printed> || std::is_same_v<Right, Printed>>>
Printed operator+(Left &&left, Right &&right) {
  string text(std::forward<Left>(left));
  text += right;
  return text;
}
void operator+(Printed &&left, Printed &&right) = delete;

// The elements of a braced list are evaluated from left to right.
inline Printed in_order(std::initializer_list<string> parts) { return llvm::join(parts, ""); }

} // namespace kpar

#endif
