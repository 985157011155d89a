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

void read_at_launch(const File &file, const Directive &directive, const struct item &item,
                    struct target &target) {
  target.lvalue = keep(text_at_launch(file, directive, item.base, true));
  target.first = keep(text_at_launch(file, directive, item.first));
  if (item.section) target.count = keep(text_at_launch(file, directive, item.count));
}

void add_targets(File &file, const Nest &nest, struct parallel &model) {
  for (const Target &target : nest.targets) {
    struct target *entry = APPEND(model.targets);
    *entry = target.model;
    if (!nest.outer) read_at_launch(file, nest.directive, target.item, *entry);
    if (nest.outer && !model.vectorize) continue;
    if (nest.outer) entry->lvalue = keep(file.replaced(file.range_of(target.mentions[0])));
    for (const Expr *mention : target.mentions)
      if (file.in_code(mention)) file.replace(file.range_of(mention), entry->name);
  }
}

} // namespace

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
}

} // namespace kpar
