// Refuses dependences between iterations that can be proved. What cannot be proved is accepted.
//
// Subscripts become polynomials over the parallel indices and over values that are the same in
// every iteration. Two accesses that always run depend on each other if moving an index by some
// steps turns one's subscripts into the other's.
#include "intervals.h"
#include "polynomials.h"
#include "rules.h"

namespace kpar {
namespace {

struct Access {
  const Use *use;
  string base; // the root and the fields
  vector<Polynomial> subscripts;
};

class DependenceChecker {
public:
  DependenceChecker(const File &file, const Nest &nest) : file(file), nest(nest) {
    for (const Use &use : nest.uses) {
      if (use.kind == Use::Read || !use.place.root) continue;
      if (use.place.storage()) changes[use.place.root].push_back(&use);
      if (use.writes()) stores[use.place.root].push_back(&use);
    }
  }

  void check() {
    std::map<string, vector<Access>> accesses;
    for (const Use &use : nest.uses)
      if (auto access = describe(use)) accesses[access->base].push_back(*access);
    for (const auto &[base, group] : accesses)
      for (const Access &write : group)
        if (write.use->writes() &&
            (check_fixed_place(write, group) || check_distances(write, group)))
          break;
  }

private:
  const File &file;
  const Nest &nest;
  llvm::DenseMap<const VarDecl *, vector<const Use *>> changes, stores;
  std::set<std::pair<string, vector<Polynomial>>> compared; // writes, with all other accesses
  int depth = 0;

  string name_of(const VarDecl *variable) const { return "v" + to_string(file.offset(variable)); }
  bool is_fixed(const VarDecl *variable) const {
    return !nest.owns(file, variable) && !changes.count(variable);
  }

  // The same in every iteration. A load counts unless the body stores along the same way.
  bool is_invariant(const Expr *expression) const {
    auto same_way = [](const Place &a, const Place &b) {
      return a.steps.size() == b.steps.size() &&
             std::equal(a.steps.begin(), a.steps.end(), b.steps.begin(),
                        [](auto &x, auto &y) { return x.field == y.field; });
    };
    return !contains(file, expression, [](const Stmt *node) {
      return isa<CallExpr, AtomicExpr, StmtExpr>(node);
    }) && llvm::all_of(uses_in(file, expression), [&](const Use &use) {
      return use.place.root && !use.writes() && !nest.owns(file, use.place.root) &&
             llvm::none_of(stores.lookup(use.place.root),
                           [&](const Use *store) { return same_way(store->place, use.place); });
    });
  }

  // The one expression that a variable of the iteration is ever set to.
  const Expr *only_value(const VarDecl *variable) const {
    vector<const Use *> writes = changes.lookup(variable);
    bool declared = file.within(variable, nest.range);
    if (declared && variable->hasInit()) return writes.empty() ? variable->getInit() : nullptr;
    if (writes.size() != 1 || writes[0]->kind != Use::Write || writes[0]->setting.conditional)
      return nullptr;
    return cast<BinaryOperator>(writes[0]->by)->getRHS();
  }

  std::optional<Polynomial> variable_value(const VarDecl *variable, const Use &at) {
    if (nest.is_index(variable) || is_fixed(variable)) return atom(name_of(variable));
    for (const ForStmt *loop : llvm::reverse(at.setting.loops)) {
      std::optional<Header> header = read_header(file, loop, false);
      if (!header || header->index != variable) continue;
      // Loops that run alike visit the same values, whatever they call their index.
      if (!is_invariant(header->first) || !header->model.step) return std::nullopt;
      return atom("from" + spelling_key(file, header->first) + "by" +
                  to_string(header->model.step) + "at" +
                  to_string(llvm::find(at.setting.loops, loop) - at.setting.loops.begin()));
    }
    const Expr *value = nest.owns(file, variable) ? only_value(variable) : nullptr;
    return value ? polynomial(value, at) : std::nullopt;
  }

  std::optional<Polynomial> arithmetic(const BinaryOperator *binary, const Use &at) {
    auto left = polynomial(binary->getLHS(), at),
         right = left ? polynomial(binary->getRHS(), at) : std::nullopt;
    const size_t most_terms = 64;
    if (!right || left->size() * right->size() > most_terms) return std::nullopt;
    return binary->getOpcode() == BO_Mul
               ? times(*left, *right)
               : plus(*left, *right, binary->getOpcode() == BO_Sub ? -1 : 1);
  }

  std::optional<Polynomial> polynomial(const Expr *expression, const Use &at) {
    const int deepest = 24;
    if (!expression) return constant(0);
    if (auto value = constant_integer(file, expression)) return constant(*value);
    expression = expression->IgnoreParens();
    if (depth == deepest || !expression->getType()->isIntegerType()) return std::nullopt;
    llvm::SaveAndRestore deeper(depth, depth + 1);
    const auto *conversion = dyn_cast<CastExpr>(expression);
    const auto *binary = dyn_cast<BinaryOperator>(expression);
    if (conversion && file.size_of(conversion->getType()) >=
                          std::min<size_t>(file.size_of(conversion->getSubExpr()->getType()), 4))
      return polynomial(conversion->getSubExpr(), at);
    if (const VarDecl *variable = variable_at(expression)) return variable_value(variable, at);
    if (binary && (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul))
      return arithmetic(binary, at);
    if (!is_invariant(expression) || (expression->isLValue() && !is_fixed_place(expression)))
      return std::nullopt;
    return atom(spelling_key(file, expression));
  }

  bool is_fixed_place(const Expr *lvalue) const {
    const VarDecl *root = place_of(lvalue).root;
    return root && !nest.owns(file, root) &&
           llvm::none_of(stores.lookup(root), [&](const Use *store) {
             return spelling_key(file, store->lvalue) == spelling_key(file, lvalue);
           });
  }

  // Whether every iteration reaches it, taking loops with fixed bounds to run at least once.
  bool always_runs(const Use &use) const {
    return !use.setting.conditional && llvm::all_of(use.setting.loops, [&](const ForStmt *loop) {
      std::optional<Header> header = read_header(file, loop, false);
      return header && header->trips != 0 && is_invariant(header->first) &&
             is_invariant(header->bound);
    });
  }

  std::optional<Access> describe(const Use &use) {
    const Place &place = use.place;
    if (!place.root || use.kind == Use::Address || use.atomic || use.is_hidden() ||
        nest.target_of(use) || (place.storage() && is_per_thread(file, place.root)))
      return std::nullopt;
    bool walks = nest.is_index(place.root) && !place.steps.empty();
    if (!walks &&
        (nest.owns(file, place.root) ||
         (is_scalar(place.root->getType()) && (place.steps.empty() || changes.count(place.root)))))
      return std::nullopt;
    Access access = {&use, name_of(place.root), {}};
    for (const Place::Step &step : place.steps) {
      access.base += step.field ? "." + to_string(step.field->getFieldIndex()) : "[]";
      if (step.field) continue;
      auto subscript = polynomial(step.index, use);
      if (!subscript) return std::nullopt;
      access.subscripts.push_back(walks && access.subscripts.empty()
                                      ? plus(*subscript, atom(name_of(place.root)))
                                      : *subscript);
    }
    // A pointer on the way that the body stores may lead elsewhere each time.
    for (size_t i = 1; i < place.steps.size(); i++)
      if (place.steps[i].through_pointer && place.steps[i - 1].lvalue &&
          !is_fixed_place(place.steps[i - 1].lvalue) && !walks)
        return std::nullopt;
    return access;
  }

  const Header *ignored_loop(const Access &access) const {
    for (const Header &header : nest.headers) {
      bool ignores = llvm::all_of(access.subscripts, [&](const Polynomial &p) {
        return slope(p, name_of(header.index)) == Polynomial{};
      });
      if (ignores && header.trips.value_or(2) > 1) return &header;
    }
    return nullptr;
  }

  // Iterations write the same place. Returns whether that was reported.
  bool check_fixed_place(const Access &write, const vector<Access> &group) const {
    const Header *loop = ignored_loop(write);
    const Use &use = *write.use;
    if (!loop) return false;
    std::optional<Update> update = match_update(file, use.by);
    bool accumulates = use.kind == Use::Update || (update && update->mentions.size() > 1);
    if (!accumulates && is_invariant(cast<BinaryOperator>(use.by)->getRHS()) &&
        llvm::count_if(group, [&](const Access &other) {
          return other.use->writes() && !are_apart(file, nest, use.place, other.use->place);
        }) == 1)
      return false;
    string place = quote(file.code(use.lvalue)), every = "every value of " + quote(loop->index);
    const char *sum =
        "; combine the values with 'reduce', or put '#pragma kpar atomic' before the update";
    if (!always_runs(use)) {
      if (accumulates && !use.setting.singled_out && use.setting.loops.empty())
        file.warning(use.lvalue, "the result is wrong if two iterations update " + place + sum);
      return false;
    }
    bool temporary =
        llvm::any_of(group, [](const Access &other) { return other.use->kind == Use::Read; });
    if (accumulates)
      file.error(use.lvalue, every + " updates the same " + place + sum);
    else if (temporary)
      file.error(use.lvalue, every + " overwrites the same " + place + "; " +
                                 working_space_remedy(use.place.root, use.place.pointers(),
                                                      !use.setting.loops.empty()));
    else
      file.error(use.lvalue,
                 every + " overwrites the same " + place +
                     ", and any might be last; store it after the loop, or use 'reduce'");
    return true;
  }

  // The number of steps of this loop from one access to the other; 0 if there is none.
  long distance(const Access &from, const Access &to, const Header &header) const {
    long steps = 0;
    for (size_t i = 0; i < from.subscripts.size(); i++) {
      Polynomial gap = plus(to.subscripts[i], from.subscripts[i], -1);
      std::optional<Polynomial> rate = slope(from.subscripts[i], name_of(header.index));
      if (!rate) return 0;
      Polynomial stride = plus({}, *rate, header.model.step);
      if (!stride.empty() && !steps)
        steps = Polynomial(gap)[stride.begin()->first] / stride.begin()->second;
      if (!plus(gap, stride, -steps).empty() || (!stride.empty() && !steps)) return 0;
    }
    return std::abs(steps);
  }

  static const char *remedy(const Use &write, const Use &other) {
    if (write.kind == Use::Update && other.kind == Use::Update)
      return "both may update it at once; put '#pragma kpar atomic' before each update";
    return "their order matters; write to a second array, or use parallel_scan for a running "
           "result";
  }

  bool check_distances(const Access &write, const vector<Access> &group) {
    const long assumed_trips = 5; // of a loop that is worth a directive
    if (!always_runs(*write.use) || !compared.insert({write.base, write.subscripts}).second)
      return false;
    for (const Access &other : group)
      for (const Header &header : nest.headers) {
        long steps = distance(write, other, header);
        if (!steps || steps >= header.trips.value_or(assumed_trips) || !always_runs(*other.use))
          continue;
        file.error(write.use->lvalue,
                   quote(file.code(write.use->lvalue)) + " is " +
                       quote(file.code(other.use->lvalue)) + " of another iteration, so " +
                       remedy(*write.use, *other.use),
                   {{other.use->lvalue, other.use->writes() ? "also written here" : "read here"}});
        return true;
      }
    return false;
  }
};

} // namespace

void check_dependences(const File &file, const Nest &nest) {
  DependenceChecker(file, nest).check();
}

} // namespace kpar
