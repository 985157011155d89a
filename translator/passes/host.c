/* The loops of each kernel as the host runs them. */
#include "passes.h"

static void mark_loads(struct unit *unit, const struct node *part) {
  EACH_NODE (node, part)
    if (is_memory_load(node)) add_site(unit, SITE_LOAD, child(node, 0)->range);
}

/* A clause is no code of the file, so its loads cannot be sites, as those of a loop's header are. A
 * `place` is named, not read. */
static const char *text_at_launch(const struct pragma *pragma, expression_id id, bool is_place) {
  const struct node *whole = clause_expression(pragma, id);
  if (!whole) return "0";
  struct span span = pragma->syntax.expressions.items[id - 1];
  const struct word *first = &pragma->words.items[span.begin],
                    *end = pragma->words.items + span.end;
  struct text text = {0};
  node_list loads = {0};
  EACH_NODE (node, whole)
    if (is_memory_load(node) && is_integer(node->type) && !(is_place && node == whole))
      *APPEND(loads) = child(node, 0);
  for (const struct word *word = first; word < end; word++) {
    text_add(&text, "%s", word > first && needs_space(word) ? " " : "");
    EACH (load, loads)
      if ((*load)->first_word == word)
        text_add(&text, " __extension__({ __auto_type kpar_load = &(");
    text_add(&text, "%s", word->text);
    EACH (load, loads)
      if ((*load)->last_word == word)
        text_add(&text,
                 "); *(__typeof__(kpar_load))kpar_readable(kpar_load, sizeof *kpar_load); })");
  }
  return text.data;
}

static void plan_privates(struct kernel *kernel, struct nest *nest) {
  EACH (own, nest->privates) {
    const struct pragma *pragma = nest->pragma;
    if (own->count) {
      own->first_text = nest->outer ? clause_text(pragma, own->item->first)
                                    : text_at_launch(pragma, own->item->first, false);
      own->count_text = nest->outer ? clause_text(pragma, own->item->count)
                                    : text_at_launch(pragma, own->item->count, false);
    }
    /* One thread runs a team, so what the team owns is private enough. */
    own->is_declared =
        !nest->outer || nest->vectorize || own->count || !owns(kernel->nest, own->variable);
    own->pooled = own->is_declared && needs_pool(own->variable->type);
    if (own->pooled || own->count) own->buffer = kernel->buffers++;
    if (own->pooled) name_through_pointer(nest->unit, nest->body, own->variable);
  }
}

static const char *existence(const struct unit *unit, const struct target *target,
                             const struct node *mention) {
  node_list pointers = pointers_on_way(target, mention);
  struct text text = {0};
  EACH (pointer, pointers)
    text_add(&text, "%s(%s)", text.length ? " && " : "",
             (*pointer)->first_word ? code_of(unit, *pointer) : replaced_text(unit, *pointer));
  return text.data;
}

static void plan_target(struct nest *nest, struct target *target) {
  struct unit *unit = nest->unit;
  if (!nest->outer) {
    target->host.lvalue = text_at_launch(nest->pragma, target->item->base, true);
    target->host.first = text_at_launch(nest->pragma, target->item->first, false);
    if (target->count)
      target->host.count = text_at_launch(nest->pragma, target->item->count, false);
    target->host.exists = existence(unit, target, target->lvalue);
    node_list sources = nan_sources(target);
    EACH (source, sources)
      add_site(unit, SITE_NOTE_NAN, (*source)->range)->text = format("%s_nan", target->name);
  } else if (nest->vectorize) {
    target->host.lvalue = replaced_text(unit, target->mentions.items[0]);
    target->host.exists = existence(unit, target, target->mentions.items[0]);
  } else {
    return;
  }
  EACH (mention, target->mentions)
    if (!(*mention)->first_word)
      replace_text(unit, (*mention)->range,
                   format((*mention)->is_implicit ? "(&%s)" : "%s", target->name));
}

static void plan_nest(struct kernel *kernel, struct nest *nest) {
  struct unit *unit = nest->unit;
  if (nest->vectorize && nest->outer) {
    nest->lane_guard = is_vouched_for(nest) || is_vouched_for(kernel->nest) ? "" : lane_guard(nest);
    nest->vectorize = nest->lane_guard != NULL;
  }
  if (nest->vectorize) unroll_inner_loops(nest);
  plan_privates(kernel, nest);
  EACH_TARGET (target, nest) plan_target(nest, target);
  struct site *site =
      add_directive_site(unit, nest->outer ? SITE_INNER_LOOP : SITE_KERNEL, nest->pragma);
  site->statement = nest->range;
  site->nest = nest;
  site->kernel = kernel;
}

void plan_host_code(struct unit *unit) {
  EACH (kernel, unit->kernels) {
    EACH (loop, (*kernel)->nest->loops) {
      mark_loads(unit, loop->first);
      mark_loads(unit, loop->bound);
      mark_loads(unit, loop->step_size);
    }
    pool_arrays(*kernel);
    EACH_NEST (nest, (*kernel)->nest) plan_nest(*kernel, nest);
  }
  add_hint_sites(unit);
}
