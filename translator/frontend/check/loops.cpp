// Reads the headers of a directive's loops, and refuses those whose trips cannot be counted.
#include "rules.h"

namespace kpar {
namespace {

class HeaderReader {
public:
  HeaderReader(const File &file, const ForStmt *loop, bool report)
      : file(file), loop(loop), report(report) {
    header.statement = loop;
  }

  std::optional<Header> read() {
    if (!start() || !condition() || !increment() || !direction()) return std::nullopt;
    model.header = file.range(SourceRange(loop->getBeginLoc(), loop->getRParenLoc()));
    model.first = file.range_of(header.first);
    model.bound = file.range_of(header.bound);
    if (header.step) model.step_size = file.range_of(header.step);
    model.may_overrun = may_overrun();
    count_trips();
    return header;
  }

private:
  const File &file;
  const ForStmt *loop;
  bool report;
  Header header;
  struct loop &model = header.model;

  bool refuse(const Stmt *at, const string &text) const {
    if (report) file.error(at ? at : loop, text);
    return false;
  }

  bool is_index(const Expr *expression) const { return named_variable(expression) == header.index; }
  string index() const { return header.index->getName().str(); }

  bool is_countable(QualType type) const {
    return type->isIntegerType() && !type->isBitIntType() && file.size_of(type) <= 8;
  }

  void declared_index(const DeclStmt *declaration, const VarDecl *variable) {
    header.index = variable;
    header.first = variable->getInit();
    size_t end = file.offset(header.first);
    while (file.unit.source.text[end] != '=' || !file.in_code(end)) end--;
    model.declaration = {file.offset(declaration), end};
    if (variable->getType()->getContainedAutoType())
      model.deduced_type = keep("__typeof__(((void)0, " + file.code(header.first) + "))");
  }

  bool start() {
    const Stmt *init = loop->getInit();
    const auto *declaration = dyn_cast_or_null<DeclStmt>(init);
    const auto *assignment =
        isa_and_nonnull<Expr>(init) ? dyn_cast<BinaryOperator>(bare(cast<Expr>(init))) : nullptr;
    if (declaration && declaration->isSingleDecl()) {
      const auto *variable = dyn_cast<VarDecl>(declaration->getSingleDecl());
      if (variable && variable->hasInit() && !isa<InitListExpr>(variable->getInit()))
        declared_index(declaration, variable);
    } else if (assignment && assignment->getOpcode() == BO_Assign) {
      header.index = named_variable(assignment->getLHS());
      header.first = assignment->getRHS();
      model.outlives = true;
    }
    if (!header.index)
      return refuse(
          init,
          "a parallel loop must start by setting one index variable, as in 'for (int i = 0; ...)'; "
          "move anything else before the directive");
    QualType type = header.index->getType();
    model.index = keep(index());
    model.pointer = type->isPointerType() && type->getPointeeType()->isObjectType();
    model.is_unsigned = type->isUnsignedIntegerOrEnumerationType();
    model.bits = static_cast<unsigned>(file.size_of(type) * 8);
    if (model.pointer || (is_countable(type) && !type->isBooleanType())) return true;
    return refuse(init, "the index " + quote(index()) + " has type " + quote(type) +
                            "; count with an integer of at most 64 bits or a pointer to a complete "
                            "type, and compute the value from it");
  }

  bool condition() {
    const auto *test = loop->getCond() ? dyn_cast<BinaryOperator>(bare(loop->getCond())) : nullptr;
    if (!test || !(test->isRelationalOp() || test->getOpcode() == BO_NE) ||
        is_index(test->getLHS()) == is_index(test->getRHS()))
      return refuse(
          loop->getCond(),
          "the condition of a parallel loop must compare " + quote(index()) +
              " itself with a bound, by <, <=, >, >= or !=; test anything else in the body");
    bool index_first = is_index(test->getLHS());
    BinaryOperatorKind kind =
        index_first ? test->getOpcode() : BinaryOperator::reverseComparisonOp(test->getOpcode());
    model.relation = kind == BO_LT   ? BELOW
                     : kind == BO_LE ? AT_MOST
                     : kind == BO_GT ? ABOVE
                     : kind == BO_GE ? AT_LEAST
                                     : UNEQUAL;
    header.bound = index_first ? test->getRHS() : test->getLHS();
    header.compared_as = header.bound->getType().getCanonicalType();
    if (model.pointer) return true;
    if (!is_countable(header.compared_as))
      return refuse(header.bound, "the bound has type " + quote(header.compared_as) +
                                      "; compute an integer bound before the loop");
    if (const auto *enumeration = header.compared_as->getAs<EnumType>())
      header.compared_as = enumeration->getDecl()->getIntegerType().getCanonicalType();
    model.compared_as = keep(header.compared_as.getUnqualifiedType().getAsString());
    return true;
  }

  bool increment() {
    auto update = loop->getInc() ? match_update(file, bare(loop->getInc())) : std::nullopt;
    if (!update || update->op != REDUCE_ADD || !is_index(update->object) ||
        update->operands.size() > 1)
      return refuse(loop->getInc(),
                    "a parallel loop must advance only " + quote(index()) +
                        ", by ++, --, += or -=; compute other values from it in the body");
    model.subtracts = update->subtracts;
    model.step = update->subtracts ? -1 : 1;
    if (update->operands.empty()) return true;
    header.step = update->operands[0];
    if (!is_countable(bare(header.step)->getType()))
      return refuse(header.step, "the step of a parallel loop must be an integer");
    auto constant = constant_integer(file, bare(header.step));
    if (constant == 0) return refuse(header.step, "the step is 0, so this loop never ends");
    auto size = static_cast<uint64_t>(constant.value_or(0));
    // Unsigned arithmetic spells a step down as a large step up.
    model.step = llvm::SignExtend64(update->subtracts ? -size : size, std::max(model.bits, 32U));
    return true;
  }

  bool counts_up() const { return model.relation == BELOW || model.relation == AT_MOST; }

  bool direction() const {
    if (!model.step || model.relation == UNEQUAL || (model.step > 0) == counts_up()) return true;
    if (model.is_unsigned && counts_up()) return true;
    return refuse(loop->getInc(), "this step moves " + quote(index()) +
                                      " away from its bound; reverse the step or the comparison");
  }

  bool may_overrun() const {
    if (!model.step) return true;
    bool single = std::abs(model.step) == 1;
    if (model.pointer) return model.relation == UNEQUAL && !single;
    bool same_width = file.size_of(header.compared_as) * 8 == model.bits;
    if (model.relation == UNEQUAL) return !single || !same_width;
    if ((model.step > 0) != counts_up()) return true;
    // Signed overflow is undefined in the serial loop too.
    if (!model.is_unsigned && model.bits >= 32 &&
        (counts_up() || header.compared_as->isSignedIntegerType()))
      return false;
    return !(single && same_width && (model.relation == BELOW || model.relation == ABOVE));
  }

  void count_trips() {
    auto first = constant_integer(file, header.first), bound = constant_integer(file, header.bound);
    const long sane = 1L << 60;
    if (!first || !bound || !model.step || *first < -sane || *first > sane || *bound < -sane ||
        *bound > sane)
      return;
    if (model.relation != UNEQUAL && (model.step > 0) != counts_up()) return;
    long span = model.step > 0 ? *bound - *first : *first - *bound;
    if (model.relation == AT_MOST || model.relation == AT_LEAST) span++;
    if (span > 0)
      header.trips = (span - 1) / std::abs(model.step) + 1;
    else if (model.relation != UNEQUAL)
      header.trips = 0;
  }
};

long collapsed_loops(const File &file, const Directive &directive) {
  const Expr *value = directive.value(CLAUSE_COLLAPSE);
  long count = value ? constant_integer(file, value).value_or(0) : 1;
  if (count >= 1 && count <= KPAR_MAX_COLLAPSE) return count;
  file.error(value, "collapse takes a constant from 1 to " + to_string(KPAR_MAX_COLLAPSE));
  return 0;
}

// Whether the first iteration stores to the element that is read, as `a[i] = e` does to `a[0]`.
bool meets_at_start(const File &file, const Header &header, const Place &store, const Place &read) {
  auto meet = [&](const Place::Step &a, const Place::Step &b) {
    const Expr *subscript = named_variable(a.index) == header.index ? header.first : a.index;
    return a.field == b.field && spelling_key(file, subscript) == spelling_key(file, b.index);
  };
  return std::equal(store.steps.begin(), store.steps.end(), read.steps.begin(), read.steps.end(),
                    meet);
}

// Whether the body may store to the lvalue that a bound reads.
const Use *changing_use(const File &file, const Nest &nest, const Use &read) {
  string key = spelling_key(file, read.lvalue);
  for (const Use &use : nest.uses)
    if (use.writes() && use.place.root == read.place.root && !use.is_hidden() &&
        (StringRef(key).starts_with(spelling_key(file, use.lvalue)) ||
         (use.place.root && !use.setting.conditional &&
          meets_at_start(file, nest.headers[0], use.place, read.place))))
      return &use;
  return nullptr;
}

void check_invariant(const File &file, const Nest &nest, const Header &header, const Expr *part) {
  bool runs_once = part == header.first && &header == nest.headers.data();
  if (runs_once && !nest.outer) return;
  if (!is_pure(file, part))
    return file.error(part,
                      "a parallel loop evaluates its header once, so it must have no side effects; "
                      "compute this value before the directive");
  if (runs_once) return;
  for (const Use &read : uses_in(file, part)) {
    const VarDecl *root = read.place.root;
    if (nest.is_index(root))
      return file.error(read.lvalue,
                        root == header.index
                            ? "the bound and step must not depend on the index " + quote(root)
                            : "collapsed loops must be rectangular, but this one depends on " +
                                  quote(root) +
                                  "; collapse fewer loops, or test the limit in the body");
    if (const Use *write = changing_use(file, nest, read))
      return file.error(write->lvalue,
                        "the body changes " + quote(file.code(read.lvalue)) +
                            ", which the loop's header reads; a parallel loop needs its trip count "
                            "before it starts",
                        {{read.lvalue, "read here"}});
  }
}

} // namespace

std::optional<Header> read_header(const File &file, const ForStmt *loop, bool report) {
  return HeaderReader(file, loop, report).read();
}

bool read_loops(File &file, Nest &nest) {
  const Directive &directive = nest.directive;
  const Stmt *next = nest.body = without_hints(file, directive.statement());
  nest.range = file.range(next);
  if (!isa<ForStmt>(next) && nest.is_team() && !directive.find(CLAUSE_COLLAPSE)) return true;
  long count = collapsed_loops(file, directive);
  for (long depth = 0; depth < count; depth++) {
    const auto *loop = dyn_cast<ForStmt>(next);
    if (!loop && depth == 0)
      file.error(next, directive.name() + " must stand before a 'for' loop",
                 {{directive, "the directive is here"}});
    else if (!loop)
      file.error(next, "collapse(" + to_string(count) +
                           ") needs that many perfectly nested 'for' loops, but only " +
                           to_string(depth) +
                           " follow; move other statements into the innermost, or collapse fewer");
    std::optional<Header> header = loop ? read_header(file, loop, true) : std::nullopt;
    if (!header) return false;
    if (nest.is_index(header->index)) {
      file.error(loop->getInit(), "two collapsed loops share the index " + quote(header->index) +
                                      "; give each its own");
      return false;
    }
    header->model.id = ++file.last_id;
    nest.headers.push_back(*header);
    nest.body = loop->getBody();
    next = without_hints(file, only_statement(nest.body));
  }
  return count > 0;
}

void check_bounds(const File &file, const Nest &nest) {
  for (const Header &header : nest.headers)
    for (const Expr *part : {header.first, header.bound, header.step})
      if (part) check_invariant(file, nest, header, part);
}

} // namespace kpar
