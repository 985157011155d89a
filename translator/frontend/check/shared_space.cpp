// Finds working space, and state such as a seed, that all iterations write: also in called
// functions, through local pointers and by memset, where dependences.cpp does not look.
#include "rules.h"
#include "stores.h"

namespace kpar {

namespace {

enum class Verdict { Harmless, Likely, Proved };

class Judge {
public:
  explicit Judge(const Stores &stores) : stores(stores) {
    for (const Store &store : stores.all) written.insert(store.address.way);
    for (const Store &store : stores.all) {
      const string &way = store.address.way;
      // Elements that each iteration merely sets for itself are no working space.
      bool is_read = stores.read_alike.count(way) || store.value.loads.count(way);
      if (differs(store) && (store.address.uniform || is_read)) differing.insert(way);
      if (!store.address.uniform) divided.insert(way);
    }
  }

  Verdict verdict(const Store &store) const {
    const string &way = store.address.way;
    // Storing one and the same value does no harm, if nothing else is stored there.
    if (!store.address.uniform || store.reached == ByFew || !differing.count(way))
      return Verdict::Harmless;
    if (store.reached == ByAll && !store.address.chosen)
      return differs(store) && !stores.may_lock ? Verdict::Proved : Verdict::Likely;
    bool in_call = store.call || isa<CallExpr>(store.where);
    if (store.reached <= ByAllOrNone && in_call && !store.address.chosen) return Verdict::Likely;
    // dependences.cpp warns of the body's own conditional updates.
    bool updates = !in_call && store.value.loads.count(way);
    bool is_working_space =
        stores.read_alike.count(way) && !stores.read_apart.count(way) && !divided.count(way);
    return is_working_space && !updates && !stores.may_lock ? Verdict::Likely : Verdict::Harmless;
  }

private:
  const Stores &stores;
  std::set<string> written, differing, divided; // ways

  bool differs(const Store &store) const {
    return !store.value.uniform || store.value.chosen ||
           llvm::any_of(store.value.loads, [&](const string &way) { return written.count(way); });
  }
};

string remedy_for(const Store &store) {
  const VarDecl *origin = store.address.origin;
  if (store.address.named_by_callee) return "make it a local variable or a parameter";
  if (store.value.loads.count(store.address.way))
    return "give each iteration its own, or combine the values with 'reduce' or 'atomic'";
  size_t pointers = StringRef(store.address.way).count('*');
  return working_space_remedy(origin, pointers, true);
}

void report(const File &file, const Store &store, bool sure) {
  string text =
      string(sure ? "every iteration writes" : "the result is wrong if iterations write") +
      " the same part of " + quote(store.address.origin) +
      (store.call ? " through " + quote(store.call->getDirectCallee()) : "") + "; " +
      remedy_for(store);
  vector<Note> notes;
  if (store.call) notes.push_back({store.where, "written here"});
  const Expr *where = store.call ? store.call : store.where;
  sure ? file.error(where, text, notes) : file.warning(where, text);
}

// These functions of the C library keep state of their own.
void check_hidden_state(const File &file, const Stmt *code) {
  static const std::set<StringRef> generators = {"rand", "random", "drand48", "lrand48", "mrand48"};
  walk(file, code, [&](const Stmt *node) {
    Call call = isa<CallExpr>(node) ? classify(file, cast<CallExpr>(node)) : Call();
    StringRef name = call.kind == Call::Foreign ? call.function->getName() : "";
    if (name == "strtok" || generators.count(name))
      file.warning(
          node, "all iterations share the state of " + quote(name) +
                    ", so its results depend on their order; " +
                    (name == "strtok" ? "use strtok_r" : "give each iteration a seed of its own"));
    return true;
  });
}

} // namespace

void check_shared_space(const File &file, const Nest &nest) {
  if (llvm::none_of(nest.headers,
                    [](const Header &header) { return header.trips.value_or(2) > 1; }))
    return;
  check_hidden_state(file, nest.body);
  for (const FunctionDecl *function : nest.callees->functions())
    check_hidden_state(file, function->getBody());

  Stores stores = find_stores(file, nest);
  Judge judge(stores);
  llvm::DenseSet<const VarDecl *> reported;
  for (Verdict verdict : {Verdict::Proved, Verdict::Likely})
    for (const Store &store : stores.all)
      if (judge.verdict(store) == verdict && reported.insert(store.address.origin).second)
        report(file, store, verdict == Verdict::Proved);
}

} // namespace kpar
