// The `atomic` directive: its checks, and its site on the host.
#include "rules.h"

namespace kpar {

static string atomic_problem(const File &file, const AtomicUpdate &atomic) {
  const Update &update = atomic.update;
  QualType type = without_atomic(update.object->getType());
  string object = quote(file.code(update.object)), key = spelling_key(file, update.object);
  if (!type->isRealType() || file.size_of(type) > 8)
    return "'atomic' works on integers, float and double, but " + object + " has type " +
           quote(type);
  if (update.object->refersToBitField())
    return object +
           " is a bit-field, which has no address to update atomically; make it a whole member";
  if (update.distinct_operands() > 1)
    return "'atomic' takes one operand; put parentheses round the rest, or use the form 'x op= e'";
  bool repeated = !update.compared.empty() || update.op == REDUCE_ALL || update.op == REDUCE_ANY;
  if ((update.mentions.size() > 1 && !is_pure(file, update.object)) ||
      (repeated && !is_pure(file, update.operands[0])))
    return "an atomic update evaluates each part once, so these must have no side effects; compute "
           "them into variables first";
  for (const Expr *operand : update.operands)
    for (const Use &use : uses_in(file, operand))
      if (use.kind != Use::Address && spelling_key(file, use.lvalue) == key)
        return "the operand reads " + object +
               " too, and that read would not be atomic; use the form 'x op= e' with no x in e";
  return "";
}

// The update's text, with names in place of its object and operand.
static string formula(const File &file, const Update &update) {
  std::map<size_t, std::pair<size_t, const char *>> holes;
  auto add = [&](const Expr *part, const char *name) {
    holes[file.offset(part)] = {file.range_of(part).end, name};
  };
  for (const Expr *mention : update.mentions) add(mention, " kpar_new ");
  for (const Expr *operand : update.operands) add(operand, " kpar_operand ");
  const auto *expression = dyn_cast<Expr>(update.statement);
  struct range rest = expression ? file.range_of(expression) : file.range(update.statement);
  string text;
  for (auto [begin, hole] : holes) {
    text += source_code(&file.unit.source, {rest.begin, begin}) + string(hole.second);
    rest.begin = hole.first;
  }
  return text + source_code(&file.unit.source, rest);
}

// With the value that the statement captures.
static string formula(const File &file, const Update &update, Captured captured) {
  string text = formula(file, update);
  if (captured == Captured::Before)
    return "__extension__({ __auto_type kpar_was = kpar_new; " + text + "; kpar_was; })";
  return captured == Captured::After ? "(" + text + "), kpar_new" : text;
}

void add_atomic(File &file, const Directive &directive) {
  std::optional<AtomicUpdate> atomic = match_atomic(file, directive.statement());
  if (!atomic)
    return file.error(
        directive.statement(),
        "'atomic' must stand before one update, such as 'x += e;', 'x++;', 'x = e;', 'v = x++;', "
        "'{ v = x; x += e; }', 'x = fmin(x, e);' or 'if (e < x) x = e;'");
  const Update &update = atomic->update;
  if (string problem = atomic_problem(file, *atomic); !problem.empty())
    return file.error(update.statement, problem);
  struct site &site = file.add_site(SITE_ATOMIC, directive);
  site.atomic = {keep(formula(file, update, directive.captured)),
                 file.range_of(update.object),
                 {},
                 {},
                 atomic->native()};
  if (!update.operands.empty()) site.atomic.operand = file.range_of(update.operands[0]);
  if (atomic->capture) site.atomic.capture = file.range_of(atomic->capture);
  for (struct line *line : pragmas_before(file.unit.source, site.statement.begin))
    if (auto found = file.openmp.find(line); found != file.openmp.end())
      line->dropped |= found->second.constructs == OMP_SET(OMP_ATOMIC);
}

} // namespace kpar
