// What a kernel takes from outside.
#include "captures.h"

namespace kpar {

// A kernel's parameters may take 4 KiB.
static const size_t most_path_bytes = 2048, most_large_bytes = 2560;

Captures::Captures(const File &file, const Nest &kernel, const Liveness &liveness)
    : kernel(&kernel), changes(std::in_place, file, kernel, liveness), file(file) {
  for (const Use &use : kernel.uses) {
    if (use.kind != Use::Read || use.is_hidden()) continue;
    if (std::optional<size_t> steps = loadable_steps(use.place))
      loadable[use.place.after(*steps)] = {&use.place, *steps};
  }
  find_outer_extents();
}

// A variable-size type keeps the size that it had when it was declared, which only sizeof tells.
void Captures::find_outer_extents() {
  walk_text(file, kernel->body, [&](const Stmt *node) {
    const VarDecl *named = variable_at(node);
    if (named && (!file.within(named, kernel->range) || kernel->is_index(named)))
      find_extents(named->getType(), named->getName().str());
  });
  for (const Header &header : kernel->headers)
    find_extents(header.index->getType(), header.model.index);
  for (const Decl *declaration : kernel->function->decls())
    if (const auto *name = dyn_cast<TypedefNameDecl>(declaration);
        name && file.offset(name) < kernel->range.begin)
      find_extents(name->getUnderlyingType(), "(*(" + name->getName().str() + " *)0)");
}

void Captures::find_extents(QualType type, const string &expression) {
  if (!type->isVariablyModifiedType()) return;
  const ArrayType *array = file.ast.getAsArrayType(type);
  if (const auto *open = dyn_cast_or_null<VariableArrayType>(array))
    extents.insert({open->getSizeExpr(), "sizeof " + expression + " / " +
                                             to_string(std::max<size_t>(
                                                 file.size_of(fixed_element(file.ast, type)), 1))});
  if (array || type->isPointerType()) find_extents(row_type(file.ast, type), expression + "[0]");
}

std::optional<string> Captures::outer_extent(const VariableArrayType *type) const {
  auto found = extents.find(type->getSizeExpr());
  return found == extents.end() ? std::nullopt : std::optional(found->second);
}

Root &Captures::add(Root root) {
  if (!root.global) root.number = argument_count++;
  return roots.emplace_back(std::move(root));
}

Root *Captures::variable(const VarDecl *variable, bool in_function) {
  in_function |= kernel && file.within(variable, kernel->range) && variable->hasGlobalStorage();
  if (in_function && !has_file_scope(variable)) return nullptr;
  Root *&root = variables[{variable, in_function}];
  if (root) return root;
  string name = variable->getName().str();
  // At the end of the file an array may have a size that it lacks at the kernel.
  QualType type = variable->getType();
  for (const VarDecl *other : variable->redecls())
    if (!other->getType()->isIncompleteType() && other->getLexicalDeclContext()->isFileContext() &&
        (in_function || file.offset(other) < kernel->range.begin))
      type = other->getType();
  bool object =
      is_global_object(file, variable) || (!in_function && kernel->shared_scalars.count(variable));
  Root made = {object ? KPAR_ARGUMENT_OBJECT : KPAR_ARGUMENT_VALUE, name, type, variable,
               object || in_function ? "&" + name : name};
  if (object && !type->isIncompleteType()) made.bytes = "sizeof " + name;
  made.global = in_function;
  return root = &add(made);
}

// How many steps of a read the launch can take; none if it is better left to the kernel.
std::optional<size_t> Captures::loadable_steps(const Place &place) const {
  const std::optional<size_t> none;
  const VarDecl *root = place.root;
  if (!root || kernel->owns(file, root) || file.within(root, kernel->range) ||
      is_constant(file, root))
    return none;
  bool plain_pointer = root->getType()->isPointerType() && !is_global_object(file, root) &&
                       !kernel->shared_scalars.count(root);
  if (!plain_pointer && !root->getType()->isRecordType()) return none;
  std::optional<size_t> best = !plain_pointer && changes->is_stable(place, 0) ? 0 : none;
  for (size_t i = 0; i < place.steps.size(); i++) {
    const Place::Step &step = place.steps[i];
    auto index = step.index ? constant_integer(file, step.index) : 0;
    if (step.through_pointer) {
      bool reached = i == 0 || best == i;
      if (!reached || index != 0 || (step.lvalue && !step.lvalue->getType()->isRecordType()))
        return none;
      best = none;
    }
    if (!index || *index < 0 ||
        (step.field && (step.field->isBitField() || runs_to_end(file.ast, step.field)))) {
      bool stays = !place.follows_pointer(i);
      best = stays && best == i && !(step.field && !step.field->isBitField()) ? best : none;
      break;
    }
    best = step.lvalue && changes->is_stable(place, i + 1) ? i + 1 : none;
  }
  if (!best) return none;
  size_t bytes = file.size_of(*best ? place.after(*best)->getType() : root->getType());
  return bytes && bytes <= most_path_bytes ? best : none;
}

Root &Captures::path(const Place &place, size_t steps) {
  const Expr *lvalue = place.after(steps);
  Root *&known = paths[spelling_key(file, lvalue)];
  if (known) return *known;
  size_t offset = 0, at = steps;
  for (; at > 0 && !place.steps[at - 1].through_pointer; at--) {
    const Place::Step &step = place.steps[at - 1];
    if (step.field)
      offset += file.ast.getFieldOffset(step.field) / 8;
    else if (step.index)
      offset += static_cast<size_t>(constant_integer(file, step.index).value_or(0)) *
                file.size_of(step.lvalue->getType());
  }
  Root *parent = at > 1 ? &path(place, at - 1) : variable(place.root, false);
  known = &add(
      {KPAR_ARGUMENT_PATH, file.code(lvalue), lvalue->getType(), nullptr, "", "0", parent, offset});
  return *known;
}

Root *Captures::path(const Expr *lvalue) {
  auto found = loadable.find(lvalue);
  if (found == loadable.end()) return nullptr;
  size_t bytes = file.size_of(lvalue->getType());
  if (bytes > 16 && !paths.count(spelling_key(file, lvalue))) {
    if (large_bytes + bytes > most_large_bytes) return nullptr;
    large_bytes += bytes;
  }
  return &path(*found->second.first, found->second.second);
}

} // namespace kpar
