/* Reduction and scan targets on the device. */
#include "cuda.h"

static const char *element_type(struct cuda *cuda, const struct target *target) {
  return value_name(cuda, target->element);
}

static const char *operator_function(struct cuda *cuda, const struct target *target) {
  return target->function ? function_name(cuda, named_function(target->function)) : NULL;
}

static const char *partial_member_type(struct cuda *cuda, const struct target *target) {
  if (!target->is_array) return element_type(cuda, target);
  return format("kpar::values<%s, %zu>", element_type(cuda, target), target->elements);
}

static const char *each_element(const struct target *target, const char *statement) {
  if (!target->is_array) return format("%s;\n", statement);
  return format("for (int e = 0; e < %zu; e++) %s;\n", target->elements, statement);
}

static const char *element(const struct target *target, const char *partial) {
  return format("%s%s%s", partial, target->name, target->is_array ? ".at[e]" : "");
}

static const char *device_identity(struct cuda *cuda, const struct target *target,
                                   const char *before) {
  if (target->op <= REDUCE_XOR && !target->complex && !target->floating)
    return target->op == REDUCE_MULTIPLY ? "1" : "0";
  return identity(target, element_type(cuda, target), before,
                  target->identity ? target->device_identity->name : NULL);
}

/* Ties go to the earliest iteration. In a scan the orders stay 0, and joins keep the order. */
static void join_location(struct cuda *cuda, const struct target *target) {
  const char *value = target->name, *index = target[1].name, *other = format("from.%s", value);
  text_add(&cuda->out, "if (%s || (%s == %s && %s_order < %s_order)) {\n",
           replaces(target, value, other), other, value, other, value);
  text_add(&cuda->out, "%s = %s;\n%s = from.%s;\n%s_order = %s_order;\n}\n", value, other, index,
           index, value, other);
}

/* Partial results that hold neither a NaN nor -0.0 may be joined in any order. */
static void define_order_test(struct cuda *cuda, const struct nest *nest) {
  text_add(&cuda->out, "KPAR_INLINE bool shows_order() const {\nreturn false");
  EACH (target, nest->targets) {
    if (target->is_nan_flag) text_add(&cuda->out, " || %s", target->name);
    if (in_partial(target) && target->order_matters)
      put(cuda, target->function ? " || true" : " || kpar::is_negative_zero(%s)", target->name);
  }
  text_add(&cuda->out, ";\n}\n");
}

static void define_partial(struct cuda *cuda, const struct nest *nest) {
  text_add(&cuda->out, "struct kpar_p%u {\n", nest->id);
  EACH (target, nest->targets) {
    if (!in_partial(target)) continue;
    text_add(&cuda->out, "%s %s;\n", partial_member_type(cuda, target), target->name);
    if (target->is_location) text_add(&cuda->out, "unsigned long %s_order;\n", target[-1].name);
  }
  text_add(&cuda->out, "KPAR_INLINE void join(kpar_p%u from) {\n", nest->id);
  EACH (target, nest->targets) {
    if (!in_partial(target) || target->is_location) continue;
    if (has_location(target->op))
      join_location(cuda, target);
    else
      text_add(&cuda->out, "%s",
               each_element(target, joined(target, element(target, ""), element(target, "from."),
                                           operator_function(cuda, target))));
  }
  text_add(&cuda->out, "}\n");
  if (joins_in_order(nest)) define_order_test(cuda, nest);
  text_add(&cuda->out, "};\n\n");
}

static void define_atomic_merge(struct cuda *cuda, const struct target *target) {
  static const char *const native[] = {[REDUCE_ADD] = "add",
                                       [REDUCE_XOR] = "xor",
                                       [REDUCE_AND] = "and",
                                       [REDUCE_OR] = "or",
                                       [REDUCE_MAXLOC] = NULL};
  const char *type = element_type(cuda, target), *name = target->name, *op = native[target->op];
  if (!target->floating && !target->compares_unsigned &&
      (target->op == REDUCE_MIN || target->op == REDUCE_MAX))
    op = operator_name(target->op);
  text_add(&cuda->out, "static KPAR_INLINE %s %s_start(%s *p) { return %s; }\n", type, name, type,
           device_identity(cuda, target, "kpar::atomic_load(p)"));
  text_add(&cuda->out, "static KPAR_INLINE void %s_merge(%s *p, %s value) {\n", name, type, type);
  if (is_idempotent(target->op))
    text_add(&cuda->out, "if (value == kpar::atomic_load(p)) return;\n");
  if (op)
    text_add(&cuda->out, "kpar::atomic_%s(p, value);\n}\n\n", op);
  else
    text_add(&cuda->out, "kpar::atomic_update(p, [&](%s old) { %s; return old; });\n}\n\n", type,
             joined(target, "old", "value", NULL));
}

void cuda_target_types(struct cuda *cuda, const struct nest *nest) {
  if (has_partial(nest)) define_partial(cuda, nest);
  EACH (target, nest->targets) {
    if (target->holding == HELD_BY_ATOMICS && !target->inherited) define_atomic_merge(cuda, target);
  }
}

void cuda_start_partials(struct cuda *cuda, const struct nest *nest) {
  if (!has_partial(nest)) return;
  const char *p = format("kpar_p%u", nest->id);
  const char *total = format("%s_total.", p), *start = format("%s_start.", p);
  text_add(&cuda->out, "%s %s_total = {}, %s_start = {};\n", p, p, p);
  EACH (target, nest->targets) {
    if (!in_partial(target)) continue;
    text_add(&cuda->out, "%s%s = %s_total;\n", total, target->name, target->name);
    text_add(&cuda->out, "%s",
             each_element(target, format("%s = %s", element(target, start),
                                         device_identity(cuda, target, element(target, total)))));
  }
}

static void bind_rows(struct cuda *cuda, const struct target *target, const char *elements) {
  if (target->is_array)
    put(cuda, "auto *%s = (%T *)(%s - %s);\n", target->name, target->lvalue->type->element,
        elements, target->device_first ? target->device_first->name : "0");
  else
    text_add(&cuda->out, "auto &%s = *%s;\n", target->name, elements);
}

/* A thread does not meet its iterations in order, so each one starts minloc afresh. */
static bool starts_afresh(const struct nest *nest, const struct target *target) {
  return has_location(target->op) && nest->pattern == KPAR_PATTERN_REDUCE && !nest->in_order;
}

void cuda_bind_targets(struct cuda *cuda, const struct nest *nest) {
  unsigned id = nest->id;
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (!in_partial(target)) continue;
    if (starts_afresh(nest, target))
      text_add(&cuda->out, "auto %s = kpar_p%u_start.%s;\n", name, id, name);
    else if (target->is_array)
      bind_rows(cuda, target, format("kpar_p%u_own.%s.at", id, name));
    else
      text_add(&cuda->out, "auto &%s = kpar_p%u_own.%s;\n", name, id, name);
  }
}

void cuda_offer_locations(struct cuda *cuda, const struct nest *nest) {
  EACH (target, nest->targets) {
    if (!in_partial(target) || !target->is_location || !starts_afresh(nest, target)) continue;
    const char *value = target[-1].name, *own = format("kpar_p%u_own.%s", nest->id, value);
    text_add(&cuda->out, "if (%s || (%s == %s && kpar_at.order + 1 < %s_order)) {\n",
             replaces(target - 1, own, value), value, own, own);
    text_add(&cuda->out, "%s = %s;\n%s_order = kpar_at.order + 1;\nkpar_p%u_own.%s = %s;\n}\n", own,
             value, own, nest->id, target->name, target->name);
  }
}

static const char *join_lambda(struct cuda *cuda, const struct target *target) {
  return format("[](%s &into, %s from) { %s; }", element_type(cuda, target),
                element_type(cuda, target),
                joined(target, "into", "from", operator_function(cuda, target)));
}

void cuda_open_arrays(struct cuda *cuda, const struct nest *nest) {
  EACH (target, nest->targets) {
    const char *name = target->name, *type = element_type(cuda, target);
    if (target->holding == HELD_IN_REGISTERS) continue;
    if (nest->in_order) {
      bind_rows(cuda, target, format("%s_where", name));
      continue;
    }
    bool is_shared = cuda->kernel->scratch.items[target->scratch].level == KPAR_LEVEL_SHARED;
    const char *start = target->holding == HELD_BY_ATOMICS ? format("%s_start(p)", name)
                                                           : device_identity(cuda, target, "*p");
    text_add(&cuda->out,
             "%s *%s_own = kpar::open_%s(kpar_scratch%zu, %s_where, %s_count, [&](%s *p) { return "
             "(%s)%s; });\n",
             type, name,
             target->holding == HELD_IN_COPIES
                 ? "thread_copy"
                 : format("block_copy<%s, %zu>", is_shared ? "true" : "false", target->replicas),
             target->scratch, name, name, type, type, start);
    bind_rows(cuda, target, format("%s_own", name));
  }
}

void cuda_close_arrays(struct cuda *cuda, const struct nest *nest) {
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (target->holding == HELD_BY_ATOMICS)
      text_add(&cuda->out,
               "kpar::close_block_copy<%zu>(%s_own, %s_where, %s_count, [](%s *p, %s value) { "
               "%s_merge(p, value); });\n",
               target->replicas, name, name, name, element_type(cuda, target),
               element_type(cuda, target), name);
    if (target->holding == HELD_IN_COPIES)
      text_add(&cuda->out,
               "kpar::close_thread_copies(%s_own, kpar_places.at[%zu], %s_count, %s);\n", name,
               target->scratch, name, join_lambda(cuda, target));
  }
}

void cuda_fold_arrays(struct cuda *cuda, const struct nest *nest) {
  EACH (target, nest->targets) {
    const char *name = target->name;
    if (target->holding == HELD_IN_COPIES)
      text_add(&cuda->out,
               "kpar::fold_thread_copies(%s_own, kpar_places.at[%zu], %s_where, %s_count, %s);\n",
               name, target->scratch, name, name, join_lambda(cuda, target));
  }
}
