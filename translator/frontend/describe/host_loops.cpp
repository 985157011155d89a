// The loops of a kernel as the host runs them.
#include "../check/rules.h"
#include "kernel.h"

namespace kpar {
namespace {

const size_t most_light_nodes = 600;

size_t count_nodes(const File &file, const Nest &nest) {
  size_t count = 0;
  auto add = [&](const Stmt *code) {
    walk(file, code, [&](const Stmt *) { return ++count <= most_light_nodes; });
  };
  add(nest.body);
  for (const FunctionDecl *function : nest.callees->functions()) add(function->getBody());
  return count;
}

double most_trips(const Nest &nest) {
  double product = 1;
  for (const Header &header : nest.headers)
    product *= header.trips ? static_cast<double>(*header.trips)
                            : std::ldexp(1, static_cast<int>(header.model.bits)) - 1;
  return product;
}

void add_privates(File &file, const Nest &nest, struct parallel &model, struct kernel &kernel) {
  for (const Private &own : nest.privates) {
    // One thread runs a team, so what the team owns is private enough.
    if (nest.outer && !model.vectorize && !own.count && nest.kernel().owns(file, own.variable))
      continue;
    struct private_variable *entry = APPEND(model.privates);
    entry->name = keep(own.variable->getName().str());
    entry->pooled = needs_pool(file, own.variable->getType());
    if (own.count) entry->first = keep(own.first_text), entry->count = keep(own.count_text);
    if (entry->pooled || own.count) entry->buffer = kernel.buffers++;
    if (entry->pooled) name_through_pointer(file, nest.body, own.variable);
  }
}

void mark_loads(File &file, const Header &header) {
  for (const Expr *part : {header.first, header.bound, header.step})
    for (const Expr *load : memory_loads(file, part)) file.add_site(SITE_LOAD, file.range_of(load));
}

const char *all_of(const vector<string> &conditions) {
  return conditions.empty() ? nullptr : keep("(" + llvm::join(conditions, ") && (") + ")");
}

void read_at_launch(const File &file, const Directive &directive, const Target &target,
                    struct target &model) {
  const struct item &item = target.item;
  model.lvalue = keep(text_at_launch(file, directive, item.base, true));
  model.first = keep(text_at_launch(file, directive, item.first));
  if (item.section) model.count = keep(text_at_launch(file, directive, item.count));
  vector<string> pointers;
  directive.text(item.base, target.pointers_to(target.lvalue),
                 [&](const string &pointer) { return pointers.emplace_back(pointer); });
  model.exists = all_of(pointers);
}

void read_in_place(const File &file, const Target &target, struct target &model) {
  vector<string> pointers;
  for (const Expr *pointer : target.pointers_to(target.mentions[0]))
    pointers.push_back(file.replaced(file.range_of(pointer)));
  model.lvalue = keep(file.replaced(file.range_of(target.mentions[0])));
  model.exists = all_of(pointers);
}

void add_nan_flag(const struct target &value, struct parallel &model) {
  struct target &flag = *APPEND(model.targets);
  flag.name = keep(value.name + string("_nan"));
  flag.text = value.text;
  flag.op = REDUCE_OR;
  flag.is_nan_flag = flag.addressable = true;
  flag.elements = 1;
  flag.lvalue = "(int){0}";
  flag.device_type = "int";
}

void add_targets(File &file, const Nest &nest, struct parallel &model) {
  for (const Target &target : nest.targets) {
    struct target *entry = APPEND(model.targets);
    *entry = target.model;
    if (!nest.outer) read_at_launch(file, nest.directive, target, *entry);
    if (nest.outer && !model.vectorize) continue;
    if (nest.outer) read_in_place(file, target, *entry);
    for (const Expr *mention : target.mentions)
      if (file.in_code(mention)) file.replace(file.range_of(mention), entry->name);
  }
  for (const Target &target : nest.targets)
    if (restarts_at_nan(&target.model) && !target.model.inherited)
      add_nan_flag(target.model, model);
}

void watch_for_nans(File &file, const Target &target) {
  for (const Expr *operand : nan_sources(target)) {
    struct range range = file.range_of(operand);
    file.replace(range, "__extension__({ __auto_type kpar_operand = (" + file.replaced(range) +
                            "); " + target.model.name +
                            "_nan |= kpar_operand != kpar_operand; kpar_operand; })");
  }
}

} // namespace

llvm::SetVector<const Expr *> nan_sources(const Target &target) {
  llvm::SetVector<const Expr *> sources;
  if (!restarts_at_nan(&target.model)) return sources;
  for (const Update &update : target.updates)
    for (const Expr *operand : update.operands)
      if (bare(operand)->getType()->isFloatingType()) sources.insert(bare(operand));
  return sources;
}

void describe_for_host(Kernel &kernel, const Nest &nest) {
  File &file = kernel.file;
  struct parallel &model = *(kernel.parallels[&nest] = NEW(struct parallel));
  model.id = ++file.last_id;
  model.level = nest.level;
  model.offset = nest.directive.offset;
  model.pattern = nest.is_scan()         ? KPAR_PATTERN_SCAN
                  : nest.targets.empty() ? KPAR_PATTERN_FOR
                                         : KPAR_PATTERN_REDUCE;
  model.body = file.range(nest.body);
  model.nowait = nest.directive.find(CLAUSE_NOWAIT);
  model.in_order = nest.in_order;
  bool small = count_nodes(file, nest) <= most_light_nodes;
  model.light = small && !nest.callees->costly;
  model.short_count = most_trips(nest) < 0x1p32;
  model.vectorize = can_vectorize(file, nest);
  model.brief = model.light || (small && model.vectorize && nest.headers.size() == 1);
  if (model.vectorize) unroll_inner_loops(file, nest);
  kernel.model.has_nowait |= model.nowait;
  for (const Header &header : nest.headers) {
    *APPEND(model.loops) = header.model;
    if (!nest.outer) mark_loads(file, header);
  }
  if (!nest.outer) pool_arrays(kernel);
  add_privates(file, nest, model, kernel.model);
  add_targets(file, nest, model);

  struct site &site = file.add_site(nest.outer ? SITE_INNER_LOOP : SITE_KERNEL, nest.directive);
  site.statement = nest.range;
  site.parallel = &model;
  site.kernel = &kernel.model;
  for (const Nest *inner : nest.inner) describe_for_host(kernel, *inner);
  if (nest.outer) return;
  for (const Target &target : nest.targets) watch_for_nans(file, target);
}

} // namespace kpar
