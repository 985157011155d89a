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
  auto text = [&](expression_id id) {
    return nest.outer ? nest.directive.text(id) : text_at_launch(file, nest.directive, id);
  };
  for (Private &own : named_privates(nest.directive)) {
    own.first_text = text(own.item.first);
    own.count_text = text(own.item.count);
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

string working_space_remedy(const VarDecl *variable, size_t pointers, bool has_inner_loop) {
  string remedy = "if it is working space, declare it in the body";
  // The pointers in a private variable would lead nowhere.
  if (pointers == (variable->getType()->isPointerType() ? 1 : 0))
    remedy += " or add private(" + variable->getName().str() + (pointers ? "[0:COUNT])" : ")");
  return has_inner_loop ? remedy + "; if it holds results, move the directive to an inner loop"
                        : remedy;
}

} // namespace kpar
