/* Refuses dependences between iterations that can be proved, and warns of likely ones.
 *
 * There are two kinds. A fixed place is one that many iterations write, such as a sum or a work
 * array. A carried dependence is an element that one iteration writes and another uses. */
#include "rules.h"

#include <stdlib.h>

/* What the iterations do to one location. */
struct object {
  LIST(const struct access *) accesses;
  bool is_divided; /* some store is to a place of its iteration's own */
  bool read_alike, read_apart;
};

struct judge {
  const struct nest *nest;
  struct map objects; /* by location */
  LIST(struct object *) all;
  struct map reported; /* variables */
  size_t comparisons;  /* that are left, so that a huge body takes linear time */
};

/* Scalars have rules of their own. */
static bool is_shared_memory(const struct nest *nest, const struct access *access) {
  if (!is_seen_memory(access) || access->is_atomic || is_own(nest->analysis, access)) return false;
  const struct variable *variable = variable_at(access->address);
  return !variable ||
         (!is_per_thread(variable) && (!is_scalar(variable->type) || access->address.is_alias));
}

/* A loop of the nest along which the address stays the same; null if there is none. */
static const struct loop *ignored_loop(const struct nest *nest, const struct access *access) {
  unsigned variance = variance_of(access->address.term);
  EACH (loop, nest->loops)
    if (!(variance & 1U << (loop - nest->loops.items)) &&
        loop_repeats(nest->analysis, (size_t)(loop - nest->loops.items)))
      return loop;
  return NULL;
}

static bool has_own_value(const struct nest *nest, const struct access *write) {
  const struct loop *loop = ignored_loop(nest, write);
  unsigned loops = loop ? 1U << (loop - nest->loops.items) : VARIES;
  return !write->stored || variance_of(write->stored) & (loops | IS_CHOSEN | IS_UNSTABLE);
}

static void gather(struct judge *judge) {
  const struct nest *nest = judge->nest;
  EACH (each, nest->analysis->accesses) {
    const struct access *access = *each;
    if (!is_shared_memory(nest, access)) continue;
    void **place = map_place2(&judge->objects, find_location(access->address.location), NULL);
    if (!*place) *place = *APPEND(judge->all) = NEW(struct object);
    struct object *object = *place;
    *APPEND(object->accesses) = access;
    bool is_fixed = ignored_loop(nest, access) != NULL;
    if (access->kind & ACCESS_READ) *(is_fixed ? &object->read_alike : &object->read_apart) = true;
    if (is_write(access)) object->is_divided |= !is_fixed;
  }
}

/* Fixed places. */

static bool may_compare(struct judge *judge) { return judge->comparisons && judge->comparisons--; }

/* Storing one and the same value does no harm, if nothing else is stored there. Elements that each
 * iteration merely sets for itself are no working space. */
static bool gets_several_values(struct judge *judge, const struct object *object,
                                const struct access *write) {
  if (has_own_value(judge->nest, write)) return true;
  EACH (each, object->accesses) {
    const struct access *other = *each;
    if (!may_compare(judge)) return false;
    if (other == write || !is_write(other) || overlap_of(other, write) == OVERLAP_NONE) continue;
    if (other->address.term == write->address.term && other->stored != write->stored &&
        !is_conditional(other))
      return true;
    if (has_own_value(judge->nest, other) &&
        (ignored_loop(judge->nest, other) || object->read_alike))
      return true;
    if (!write->lvalue && other->accumulates) return true;
  }
  return false;
}

/* The variable through which the user would give each iteration its own. */
static const struct variable *holder_of(const struct nest *nest, const struct access *write,
                                        size_t *pointers) {
  const struct variable *root = write->lvalue && !is_in_call(write) ? root_of(write->lvalue) : NULL;
  if (!root || owns(nest, root)) return origin_of(write->address, pointers);
  *pointers = pointers_to(write->lvalue);
  return root;
}

static const char *working_space_remedy(const struct variable *variable, size_t pointers,
                                        bool has_inner_loop) {
  /* The pointers in a private variable would lead nowhere. */
  bool suits_clause = pointers == (is_pointer(variable->type) ? 1 : 0);
  return format("if it is working space, declare it in the body%s%s",
                suits_clause
                    ? format(" or add private(%s%s)", variable->name, pointers ? "[0:COUNT]" : "")
                    : "",
                has_inner_loop ? "; if it holds results, move the directive to an inner loop" : "");
}

/* Neither 'reduce' nor 'atomic' gives an iteration the serial value. */
static const char *sum_remedy(const struct object *object) {
  EACH (access, object->accesses) {
    if (!is_part_of_sum(*access))
      return "an iteration needs what an earlier one left, so keep a running value in a variable "
             "with parallel_scan, or remove the directive";
  }
  return "combine the values with 'reduce', or put '#pragma kpar atomic' before the update";
}

static bool is_direct(const struct nest *nest, const struct access *write) {
  return write->lvalue && !is_in_call(write) && root_of(write->lvalue) &&
         !owns(nest, root_of(write->lvalue));
}

static void refuse_direct(const struct nest *nest, const struct object *object,
                          const struct access *write) {
  const struct node *lvalue = write->lvalue;
  const char *remedy =
      object->read_alike || object->read_apart
          ? format("; %s",
                   working_space_remedy(root_of(lvalue), pointers_to(lvalue), is_in_loop(write)))
          : ", and any might be last; store it after the loop, or use 'reduce'";
  if (write->accumulates) remedy = format("; %s", sum_remedy(object));
  const char *clause = place_remedy(nest, write);
  if (clause) remedy = format("; %s", clause);
  error_at(nest->unit, offset_of(lvalue), "every value of '%s' %s the same '%s'%s",
           ignored_loop(nest, write)->index->name, write->accumulates ? "updates" : "overwrites",
           code_of(nest->unit, lvalue), remedy)
      ->race = RACE_FIXED;
}

static void report_fixed(const struct nest *nest, const struct object *object,
                         const struct access *write, bool sure) {
  size_t pointers;
  const struct variable *holder = holder_of(nest, write, &pointers);
  bool is_state = write->accumulates || object->accesses.items[0]->kind & ACCESS_READ;
  bool is_named_by_function =
      is_in_call(write) && write->lvalue && root_of(write->lvalue) == holder;
  const char *remedy =
      is_named_by_function ? "make it a local variable or a parameter"
      : is_state ? format("give each iteration its own if the values may change; otherwise %s",
                          sum_remedy(object))
                 : working_space_remedy(holder, pointers, true);
  const char *text =
      format("the same part of '%s'%s; %s", holder->name,
             is_in_call(write) ? format(" through '%s'", write->site->function->name) : "", remedy);
  struct message *message =
      sure ? error_at(nest->unit, offset_of(write->site), "every iteration writes %s", text)
           : warning_at(nest->unit, offset_of(write->site),
                        "the loop cannot run in parallel if iterations write %s", text);
  if (sure && is_in_call(write)) add_note(message, offset_of(write->node), "written here");
}

/* As in `if (e < s->dt) s->dt = e`. */
static bool is_running_extreme(const struct access *write) {
  const struct scope *branch = write->position->scope;
  const struct update *update =
      branch && branch->node->kind == NODE_IF ? match_update(branch->node) : NULL;
  return update && is_extreme(update);
}

enum verdict { HARMLESS, LIKELY, PROVED };

/* Of a store to a fixed place. It is proved harmful if every iteration makes it. Under a condition
 * it is likely so only in the two usual forms: a sum, and working space that is filled and then
 * read. */
static enum verdict verdict_on(struct judge *judge, const struct object *object,
                               const struct access *write) {
  const struct nest *nest = judge->nest;
  enum reached reached = reached_at(write->position);
  bool is_chosen = variance_of(write->address.term) & IS_CHOSEN,
       may_lock = nest->analysis->may_lock;
  bool in_call = write->site->kind == NODE_CALL;
  bool moves = variance_of(write->address.term) & IS_UNSTABLE; /* as `a[(*count)++]` does */
  if (reached == BY_FEW && !may_lock && !is_singled_out(write) && is_running_extreme(write) &&
      place_remedy(nest, write))
    return LIKELY;
  if (!ignored_loop(nest, write) || reached >= BY_FEW || moves ||
      !gets_several_values(judge, object, write))
    return HARMLESS;
  if (reached == BY_ALL && !is_chosen)
    return is_direct(nest, write) || (has_own_value(nest, write) && !may_lock) ? PROVED : LIKELY;
  if (reached == BY_ALL_OR_NONE && in_call && !is_chosen) return LIKELY;
  if (!in_call && write->accumulates)
    return !is_chosen && !is_singled_out(write) && !is_in_loop(write) ? LIKELY : HARMLESS;
  return object->read_alike && !object->read_apart && !object->is_divided && !may_lock ? LIKELY
                                                                                       : HARMLESS;
}

static void check_fixed_places(struct judge *judge, const struct object *object,
                               enum verdict wanted) {
  const struct nest *nest = judge->nest;
  EACH (each, object->accesses) {
    const struct access *write = *each;
    size_t pointers;
    if (!is_write(write) || verdict_on(judge, object, write) != wanted ||
        !holder_of(nest, write, &pointers) || !set_add(&judge->reported, object))
      continue;
    const char *clause = place_remedy(nest, write);
    if (wanted == PROVED && is_direct(nest, write))
      refuse_direct(nest, object, write);
    else if (clause || (write->site->kind != NODE_CALL && write->accumulates && wanted == LIKELY))
      warning_at(nest->unit, offset_of(write->lvalue),
                 "the loop cannot run in parallel if two iterations update '%s'; %s",
                 code_of(nest->unit, write->lvalue), clause ? clause : sum_remedy(object));
    else
      report_fixed(nest, object, write, wanted == PROVED);
  }
}

/* Carried dependences. */

/* Iterations that overlap may all store the same values there. */
static bool is_harmful(const struct nest *nest, const struct access *write,
                       const struct access *other) {
  if (other->kind & ACCESS_READ || write->accumulates) return true;
  return is_direct(nest, write) && is_direct(nest, other) &&
         write->address.term != other->address.term &&
         (write->stored != other->stored || variance_of(write->stored));
}

static const char *iteration_text(const struct nest *nest, const long *trips) {
  struct text text = {0};
  EACH (loop, nest->loops) {
    long moved = trips[loop - nest->loops.items] * (loop->step ? loop->step : 1);
    text_add(&text, "%s%s = ", text.length ? ", " : "", loop->index->name);
    if (is_integer_constant(loop->first))
      text_add(&text, "%ld", (long)loop->first->integer + moved);
    else
      text_add(&text, moved ? "%s %c %ld" : "%s", code_of(nest->unit, loop->first),
               moved < 0 ? '-' : '+', labs(moved));
  }
  return text.data;
}

static void refuse_carried(const struct nest *nest, const struct witness *witness,
                           const struct access *write, const struct access *other) {
  struct unit *unit = nest->unit;
  const struct node *written = write->lvalue ? write->lvalue : write->node;
  const struct node *used = other->lvalue ? other->lvalue : other->node;
  bool both_update = write->kind == KPAR_USED && other->kind == KPAR_USED;
  struct message *error = error_at(
      unit, offset_of(is_in_call(write) ? write->site : written),
      "'%s' is '%s' of another iteration, so %s", code_of(unit, written), code_of(unit, used),
      both_update ? "both may update it at once; put '#pragma kpar atomic' before each update"
                  : "their order matters; write to a second array, or use parallel_scan for a "
                    "running result");
  error->race = RACE_CARRIED;
  add_note(error, offset_of(written),
           format("written here, for instance when %s", iteration_text(nest, witness->trips[0])));
  add_note(error, offset_of(used),
           format("%s here, when %s", is_write(other) ? "also written" : "read",
                  iteration_text(nest, witness->trips[1])));
}

/* A loop whose bounds follow another's index may be empty for some values of that. */
static bool is_in_triangle(const struct access *access) {
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP && variance_of(scope->tested) & IS_SERIAL) return true;
  return false;
}

/* A bound such as `m < 3 ? m : 3` may keep the loop short on purpose. A launch will tell. */
static bool may_be_kept_short(const struct nest *nest) {
  EACH (loop, nest->loops)
    if (find_kind(loop->bound, NODE_CHOICE) || find_kind(loop->bound, NODE_CALL)) return true;
  return false;
}

static void check_carried(struct judge *judge, const struct object *object) {
  const struct nest *nest = judge->nest;
  if (may_be_kept_short(nest)) return;
  struct map seen = {0};
  struct witness witness;
  LIST(const struct access *) distinct = {0};
  EACH (access, object->accesses)
    if (!is_conditional(*access) && !is_in_triangle(*access) &&
        set_add2(&seen, (*access)->address.term, (void *)(size_t)(*access)->kind))
      *APPEND(distinct) = *access;
  EACH (write, distinct) {
    if (!is_write(*write) || ignored_loop(nest, *write)) continue;
    EACH (other, distinct) {
      bool has_bits = ((*write)->lvalue && is_bit_field((*write)->lvalue)) ||
                      ((*other)->lvalue && is_bit_field((*other)->lvalue));
      if (!may_compare(judge)) return;
      if ((has_bits && (*write)->lvalue->field != (*other)->lvalue->field) ||
          !is_harmful(nest, *write, *other) ||
          !surely_collide(nest->analysis, *write, *other, &witness))
        continue;
      refuse_carried(nest, &witness, *write, *other);
      set_add(&judge->reported, object);
      return;
    }
  }
}

void check_races(const struct nest *nest) {
  struct judge judge = {.nest = nest, .comparisons = 4096 + 16 * nest->analysis->accesses.count};
  bool repeats = false;
  for (size_t i = 0; i < nest->loops.count; i++) {
    if (!nest->analysis->counters[i]->loop->trips) return;
    repeats |= loop_repeats(nest->analysis, i);
  }
  if (!repeats) return;
  gather(&judge);
  EACH (object, judge.all) {
    check_fixed_places(&judge, *object, PROVED);
    if (!map_get(&judge.reported, *object)) check_carried(&judge, *object);
    check_fixed_places(&judge, *object, LIKELY);
  }
}
