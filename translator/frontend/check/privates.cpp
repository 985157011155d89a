// The variables that a `private` clause names.
#include "rules.h"

namespace kpar {

static string private_problem(const File &file, const Nest &nest, const Private &own) {
  QualType type = own.variable->getMostRecentDecl()->getType();
  if (nest.find_private(own.variable)) return "is named twice";
  if (own.count && !(type->isPointerType() && file.size_of(type->getPointeeType())))
    return "is not a pointer to elements of a fixed size";
  if (type->isIncompleteType()) return "has no known size";
  if (!own.count && file.ast.getBaseElementType(type).isConstQualified())
    return "is const, and its copy would have no value; remove it from the clause";
  bool written = llvm::any_of(nest.uses, [&](const Use &use) {
    return use.place.storage() == own.variable && use.kind != Use::Read;
  });
  bool read =
      llvm::any_of(nest.uses, [&](const Use &use) { return use.place.storage() == own.variable; });
  if (own.count || written || !read) return "";
  return type->isPointerType() ? "is a pointer that the body never sets; to give each iteration "
                                 "its own elements, name a section such as " +
                                     own.variable->getName().str() + "[0:COUNT]"
                               : "is never written in the body, so its copy would have no value; "
                                 "remove it from the clause";
}

void read_privates(const File &file, Nest &nest) {
  for (const Private &own : named_privates(nest.directive)) {
    if (!own.variable) {
      file.error(own.named,
                 "'private' takes variables; copy this to one before the loop, and use that");
    } else if (!nest.is_index(own.variable)) {
      string problem = private_problem(file, nest, own);
      if (problem.empty())
        nest.privates.push_back(own);
      else
        file.error(own.named, "the private variable " + quote(own.variable) + " " + problem);
    }
  }
}

void check_reads_after(const File &file, const Nest &nest, const Liveness &liveness) {
  for (const Private &own : nest.privates) {
    if (own.count || !is_scalar(own.variable->getType())) continue;
    if (const Expr *read = liveness.read_after(nest, own.variable, false))
      file.error(read,
                 quote(own.variable) +
                     " is private in the loop, so its last value does not reach this line; "
                     "compute it again here, or keep it with 'reduce'",
                 {{nest.directive, "made private here"}});
  }
}

} // namespace kpar
