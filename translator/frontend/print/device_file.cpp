// The globals and functions that kernels reach.
#include "printer.h"

namespace kpar {

static const char *linkage(bool shared_with_other_files) {
  return shared_with_other_files ? "extern \"C\" __device__ " : "static __device__ inline ";
}

Printed DeviceFile::global_name(const VarDecl *variable) {
  if (string known = names.lookup(variable); !known.empty()) return known;
  string name = names[variable] = device_identifier(variable->getName()) + "global" + suffix;
  QualType type = variable->getMostRecentDecl()->getType();
  declarations +=
      "extern \"C\" { __constant__ " +
      (is_global_object(file, variable) ? types.name(type) + " *" : types.value_name(type) + " ") +
      name + "; }\n";
  return name;
}

Printed DeviceFile::function_name(const FunctionDecl *function, bool defined) {
  if (string known = names.lookup(function); !known.empty()) return known;
  string name = names[function] = device_identifier(function->getName()) + "function";
  string prototype = Printer(*this, function, nullptr, nullptr, nullptr).signature(function, name);
  declarations += linkage(!defined || exported.count(function)) + prototype + ";\n";
  return name;
}

unsigned DeviceFile::print_function(const FunctionDecl *function, vector<Note> chain) {
  if (printed.count(function)) return printed[function];
  Printer printer(*this, function, function->getBody(), nullptr, nullptr, std::move(chain));
  if (function->isVariadic())
    printer.refuse(function, "a GPU cannot run the variadic function " + quote(function));
  string start = printer.line(function->getBody());
  start += linkage(exported.count(function)) +
           printer.signature(function, function_name(function, true)) + " {\n";
  string body;
  for (const ParmVarDecl *parameter : function->parameters())
    body += printer.declare_extents(parameter->getType());
  for (const Stmt *child : function->getBody()->children()) body += printer.statement(child);
  // C lets a function end without a value that nobody uses. C++ does not.
  if (!function->getReturnType()->isVoidType()) body += "return {};\n";
  functions += start + printer.temporaries + body + "}\n\n";
  return printed[function] = printer.flags;
}

unsigned DeviceFile::print_functions(const Callees &callees, const Note &reason) {
  unsigned flags = 0;
  for (const FunctionDecl *function : callees.functions()) {
    vector<Note> chain = printed.count(function) ? vector<Note>() : callees.chain(function);
    chain.push_back(reason);
    flags |= print_function(function, chain);
  }
  return flags;
}

} // namespace kpar
