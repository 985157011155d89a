/* Sorts the pairs of accesses in which two iterations may collide, at each level of a kernel.
 *
 * A pair that is not proven apart goes to the launch's test if both addresses are lattices. It
 * needs a watch as well if a condition may keep the two from colliding. Any other pair always needs
 * one, unless it can meet only through two pointers that overlap. */
#include "doubts.h"

enum { MOST_LATTICES = 256, MOST_COMPARED = 1 << 18 };

const struct node *subject_of(const struct access *access) {
  if (!is_seen_memory(access)) return NULL;
  if (access->lvalue) return access->lvalue;
  if (access->node->kind == NODE_ATOMIC) return access->is_atomic ? child(access->node, 0) : NULL;
  return access->argument ? argument(access->node, access->argument - 1) : NULL;
}

/* Device code reads and writes an inner loop's target once, as its first mention. */
static const struct node *first_mention(const struct kernel *kernel, const struct node *lvalue) {
  EACH_NEST (nest, kernel->nest) {
    const struct variable *partial = nest->outer ? map_get(&nest->partials, lvalue) : NULL;
    if (partial && !partial->partial->is_array) return partial->partial->mentions.items[0];
  }
  return lvalue;
}

struct doubt *doubt_of(const struct doubts *doubts, const struct access *access) {
  const struct node *subject = subject_of(access);
  if (!subject) return NULL;
  subject = first_mention(doubts->kernel, subject);
  return map_get2(&doubts->by_key, (void *)subject->range.begin, key_of(subject, is_write(access)));
}

static struct doubt *add_doubt(struct doubts *doubts, const struct access *access) {
  const struct node *subject = first_mention(doubts->kernel, subject_of(access));
  struct doubt *doubt = *APPEND(doubts->all) = NEW(struct doubt);
  *doubt = (struct doubt){
      .subject = subject, .stores = is_write(access), .is_atomic = access->is_atomic};
  *map_place2(&doubts->by_key, (void *)subject->range.begin, key_of(subject, doubt->stores)) =
      doubt;
  return doubt;
}

/* Such as `m = min(m, e)` and `marks |= 1`. */
static bool may_change_nothing(const struct access *access) {
  const struct update *update =
      access->lvalue && is_write(access) ? match_update(access->node) : NULL;
  return update && update->has_op && is_idempotent(update->op);
}

static void gather(struct doubts *doubts) {
  const struct analysis *analysis = doubts->kernel->analysis,
                        *written = doubts->kernel->nest->analysis;
  struct formulas trial = start_formulas(doubts->kernel);
  struct map lattices = {0};
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    const struct argument *argument = argument_for(doubts->kernel, variable_at(access->address));
    if (!subject_of(access) || (argument && argument->kind != KPAR_ARGUMENT_OBJECT)) continue;
    struct doubt *doubt = doubt_of(doubts, access);
    if (!doubt) doubt = add_doubt(doubts, access);
    bool is_first = !doubt->is_shared;
    doubt->location = access->address.location;
    doubt->is_own |= may_be_own(analysis, access);
    if (is_own(analysis, access)) continue;
    doubt->is_shared = true;
    const struct atom *root = root_atom(&trial, access->address.term);
    doubt->root = is_first || doubt->root == root ? root : NULL;
    doubt->is_lattice = (is_first || doubt->is_lattice) && lattices.count < MOST_LATTICES &&
                        describe_lattice(&trial, access, &(struct kpar_tested_access){0});
    doubt->is_sure = (is_first || doubt->is_sure) && !is_conditional(access) &&
                     !may_change_nothing(access) &&
                     !(access->lvalue && is_bit_field(access->lvalue));
    if (doubt->is_lattice) set_add(&lattices, access->address.term);
  }
  /* The host runs the text as it is written. */
  EACH (access, written->accesses)
    if (is_write(*access) && subject_of(*access) && !is_own(written, *access) &&
        !doubt_of(doubts, *access))
      add_doubt(doubts, *access)->is_shared = true;
}

void leave_to_test(struct doubt *doubt, unsigned tasks, bool is_sure) {
  doubt->is_tested = true;
  doubt->is_remote = false;
  if (!is_sure) doubt->at_times |= tasks;
}

/* Hazards with one address, which need only one comparison. */
struct group {
  struct hazard hazard;
  LIST(struct doubt *) doubts;
  bool is_lattice, is_sure, is_shared, is_own;

  /* What its comparisons have left. */
  bool is_tested, is_doubted_at_times, is_doubted;
  bool is_remotely_tested, is_remotely_doubted;
};
typedef LIST(struct group *) group_list;

static void join_group(struct map *known, group_list *groups, const struct hazard *hazard,
                       struct doubt *doubt) {
  const struct access *access = hazard->access;
  size_t tag = mix(mix(0, access->bytes << 2 | hazard->kind), (size_t)hazard->value);
  void **place = map_place2(known, access->address.term, (void *)tag);
  if (!*place) {
    *place = *APPEND(*groups) = NEW(struct group);
    *(struct group *)*place =
        (struct group){.hazard = *hazard, .is_lattice = true, .is_sure = true};
  }
  struct group *group = *place;
  *APPEND(group->doubts) = doubt;
  group->is_lattice &= doubt->is_lattice;
  group->is_sure &= doubt->is_sure;
  group->is_shared |= doubt->is_shared;
  group->is_own |= doubt->is_own;
}

/* Each level has terms of its own, so the outermost names the value. */
static void add_hazard(struct doubt *doubt, const struct hazard *hazard, const struct nest *nest) {
  if (!doubt->kind) doubt->value = hazard->value, doubt->named_by = nest;
  if (!hazard->value || (doubt->named_by == nest && doubt->value != hazard->value))
    doubt->value = NULL;
  doubt->kind |= hazard->kind;
  doubt->reads_table |= hazard->is_remote && !hazard->access->is_atomic;
}

/* Every thread of a team has its own copy of the team's plain scalars. */
static bool is_shared_by_team(const struct doubt *doubt) {
  const struct variable *variable = named_variable(doubt->subject);
  return doubt->is_shared || !variable || !doubt->subject->is_lvalue ||
         !is_scalar(variable->type) || variable->is_address_taken;
}

/* The read in `a[k] = a[k] / 2`, for which its store can stand as in `a[k] /= 2`. */
static bool is_read_for_store(const struct hazard *read, const struct hazard *store) {
  const struct access *a = read->access, *b = store->access;
  return read->kind == ACCESS_READ && a->lvalue && b->lvalue && b->node->kind == NODE_ASSIGN &&
         !store->value && a->address.term == b->address.term && a->bytes == b->bytes &&
         a->position == b->position && !(variance_of(a->address.term) & IS_UNSTABLE) &&
         is_inside(a->node, b->node);
}

static void join_reads_to_stores(hazard_list hazards) {
  EACH (store, hazards)
    for (struct hazard *read = store;
         store->kind & ACCESS_WRITE && read-- > hazards.items && !(read->kind & ACCESS_WRITE);)
      if (is_read_for_store(read, store)) read->kind = 0, store->kind |= ACCESS_READ;
}

static group_list find_groups(struct doubts *doubts, const struct nest *nest) {
  hazard_list hazards = find_hazards(nest->analysis);
  struct map known = {0}, at_times_own = {0};
  group_list groups = {0};
  join_reads_to_stores(hazards);
  /* One thread's scratch passes from one of its iterations to the next. */
  EACH (access, nest->analysis->accesses)
    if (nest->outer && is_seen_memory(*access) && may_be_own(nest->analysis, *access))
      set_add(&at_times_own, doubt_of(doubts, *access));
  EACH (hazard, hazards) {
    struct doubt *doubt = doubt_of(doubts, hazard->access);
    if (hazard->is_remote && (nest->outer || !can_copy_text(nest->unit, nest->body))) continue;
    if (doubt && hazard->kind && (nest->outer ? is_shared_by_team(doubt) : doubt->is_shared) &&
        !map_get(&at_times_own, doubt)) {
      join_group(&known, &groups, hazard, doubt);
      add_hazard(doubt, hazard, nest);
    }
  }
  return groups;
}

/* A team's scratch is reached by no pointer from outside. */
static bool may_share_memory(struct doubts *doubts, const struct group *a, const struct group *b) {
  return (a->is_shared && b->is_shared) ||
         (a->is_own && b->is_own &&
          locations_overlap(&doubts->kernel->analysis->locations, a->doubts.items[0]->location,
                            b->doubts.items[0]->location));
}

/* Most kernels use atomics on memory that nothing else touches. So a remote one is watched only in
 * a launch whose test finds the two pointers close. */
static void compare_remotely(const struct nest *nest, struct group *pair[2]) {
  bool are_lattices = pair[0]->is_lattice && pair[1]->is_lattice;
  bool is_sure = are_lattices && pair[0]->is_sure && pair[1]->is_sure;
  const struct atom *roots[2] = {pair[0]->doubts.items[0]->root, pair[1]->doubts.items[0]->root};
  unsigned atomics = pair[0]->hazard.access->is_atomic + pair[1]->hazard.access->is_atomic;
  /* In a watch, a table's read would also meet the table's own stores. */
  bool is_table = pair[1]->hazard.is_remote && !pair[1]->hazard.access->is_atomic;
  if (atomics == 2 || (is_table && !(is_sure && roots[0] != roots[1])) ||
      !(are_lattices || (roots[0] && roots[1] && roots[0] != roots[1])) ||
      !may_collide(nest->analysis, &pair[0]->hazard, &pair[1]->hazard))
    return;
  for (int side = 0; side < 2; side++) {
    pair[side]->is_remotely_tested = true;
    pair[side]->is_remotely_doubted |= !is_sure;
  }
}

static void leave_remotely(struct doubt *doubt, unsigned level, bool is_sure) {
  bool is_remote = doubt->is_remote || !doubt->is_tested;
  leave_to_test(doubt, level, is_sure);
  doubt->is_remote = is_remote;
}

static void compare(struct doubts *doubts, const struct nest *nest, struct group *pair[2]) {
  enum meeting meeting = may_share_memory(doubts, pair[0], pair[1])
                             ? may_collide(nest->analysis, &pair[0]->hazard, &pair[1]->hazard)
                             : MEET_NEVER;
  bool are_lattices = pair[0]->is_lattice && pair[1]->is_lattice;
  bool are_apart = meeting == MEET_IF_ALIASED &&
                   pair[0]->doubts.items[0]->root != pair[1]->doubts.items[0]->root;
  /* That is too rare to be worth a watched copy, but a test costs next to nothing. */
  if (are_lattices && pair[0]->is_shared && pair[1]->is_shared &&
      may_change_type(nest->analysis, pair[0]->hazard.access, pair[1]->hazard.access))
    pair[0]->is_tested = pair[1]->is_tested = true;
  if (meeting && are_apart && !are_lattices) doubts->formulas.test->flags |= KPAR_MINDS_ALIASING;
  for (int side = 0; meeting && side < 2; side++) {
    pair[side]->is_tested |= are_lattices || are_apart;
    pair[side]->is_doubted_at_times |= !are_lattices || !pair[0]->is_sure || !pair[1]->is_sure;
    pair[side]->is_doubted |= !are_lattices && !are_apart;
  }
}

static void doubt_nest(struct doubts *doubts, const struct nest *nest) {
  group_list groups = find_groups(doubts, nest);
  unsigned level = KPAR_WATCH_LEVEL << nest->level;
  size_t compared = 0;
  hazard_list hazards = {0};
  EACH (group, groups) *APPEND(hazards) = (*group)->hazard;
  if (groups.count > MOST_LATTICES && keep_to_own_blocks(nest->analysis, hazards)) return;
  EACH (store, groups) {
    if (!((*store)->hazard.kind & ACCESS_WRITE) || (compared += groups.count) > MOST_COMPARED)
      continue;
    EACH (other, groups) {
      if (other < store && (*other)->hazard.kind & ACCESS_WRITE) continue;
      if ((*store)->hazard.is_remote || (*other)->hazard.is_remote)
        compare_remotely(nest, (struct group *[]){*store, *other});
      else
        compare(doubts, nest, (struct group *[]){*store, *other});
    }
  }
  EACH (group, groups)
    EACH (doubt, (*group)->doubts) {
      if ((*group)->is_tested) leave_to_test(*doubt, level, !(*group)->is_doubted_at_times);
      if ((*group)->is_remotely_tested)
        leave_remotely(*doubt, level, !(*group)->is_remotely_doubted);
      if ((*group)->is_doubted || compared > MOST_COMPARED) (*doubt)->always |= level;
    }
}

/* The checks have refused a read of what `final` wrote, unless it has another name or subscript. */
static void doubt_finals(struct doubts *doubts, struct analysis *analysis) {
  EACH (store, analysis->accesses) {
    struct doubt *stored = (*store)->in_final && is_write(*store) ? doubt_of(doubts, *store) : NULL;
    if (!stored || !(stored->is_tested || stored->always)) continue;
    EACH (other, analysis->accesses) {
      struct doubt *read = doubt_of(doubts, *other);
      if (read && (read->is_tested || read->always) && may_follow_final(store, other) &&
          may_meet(analysis, *store, *other))
        stored->order = KPAR_IS_FINAL, read->order = KPAR_FOLLOWS_FINAL;
    }
  }
}

/* Whatever the team's code and its loops use may collide across a missing barrier. */
static void doubt_nowait(struct doubts *doubts, const struct nest *team) {
  unsigned level = KPAR_WATCH_LEVEL << (team->level + 1);
  struct map inner_own = {0};
  doubts->lacks_barriers = true;
  EACH (nest, team->inner)
    EACH (access, (*nest)->analysis->accesses)
      if (is_seen_memory(*access) && may_be_own((*nest)->analysis, *access) && !partial_at(*access))
        set_add(&inner_own, doubt_of(doubts, *access));
  EACH (each, team->analysis->accesses) {
    const struct access *access = *each;
    struct doubt *doubt = doubt_of(doubts, access);
    if (!doubt || !doubt->location || access->is_atomic || !is_shared_by_team(doubt) ||
        map_get(&inner_own, doubt))
      continue;
    doubt->kind |= access->kind & KPAR_USED;
    if (find_location(doubt->location)->uses & KPAR_WRITTEN)
      doubt->always |= level;
    else if (doubt->is_shared)
      doubt->at_times |= level, doubts->formulas.test->flags |= KPAR_MINDS_ALIASING;
  }
}

/* Device code reads an inner loop's bound once, before the loop, and stores its target once, after
 * it. Returns that loop, if the access is one of those. */
static const struct nest *header_of(const struct access *access) {
  if (is_in_call(access)) return NULL;
  for (const struct node *node = access->node; node->parent && node->kind != NODE_PARALLEL;
       node = node->parent) {
    const struct node *outer = node->parent;
    if (outer->kind == NODE_BOUNDS) return node->slot % 3 ? outer->nest : NULL;
    if (outer->kind == NODE_BLOCK && is_kind(child(outer, 0), NODE_BOUNDS))
      return is_write(access) ? child(outer, 0)->nest : NULL;
  }
  return NULL;
}

static bool is_in_nest(const struct access *access, const struct nest *nest) {
  const struct scope *scope = access->position->scope;
  while (scope && !(scope->node->kind == NODE_PARALLEL && scope->node->nest == nest))
    scope = scope->outer;
  return scope != NULL;
}

/* So no iteration of that loop may reach them under another name. */
static void doubt_header(struct doubts *doubts, const struct access *header,
                         const struct nest *nest) {
  struct analysis *analysis = doubts->kernel->analysis;
  EACH (each, analysis->accesses) {
    const struct access *access = *each, *both[2] = {header, access};
    struct doubt *pair[2] = {doubt_of(doubts, header), doubt_of(doubts, access)};
    if (!pair[0] || !pair[1] || may_be_own(analysis, header) || may_be_own(analysis, access) ||
        !is_in_nest(access, nest) || !(is_write(header) || is_write(access)) ||
        !may_alias(analysis->unit, header, access) || overlap_of(header, access) == OVERLAP_NONE)
      continue;
    bool are_lattices = pair[0]->is_lattice && pair[1]->is_lattice;
    bool are_apart = pair[0]->root != pair[1]->root &&
                     !locations_overlap(&analysis->locations, pair[0]->location, pair[1]->location);
    if (are_apart && !are_lattices) doubts->formulas.test->flags |= KPAR_MINDS_ALIASING;
    pair[0]->header = nest;
    for (int side = 0; side < 2; side++) {
      if (!pair[side]->kind) pair[side]->kind = both[side]->kind & KPAR_USED;
      if (are_lattices || are_apart)
        leave_to_test(pair[side], KPAR_WATCH_LEVEL << nest->level,
                      are_lattices && pair[0]->is_sure && pair[1]->is_sure);
      else
        pair[side]->always |= KPAR_WATCH_LEVEL << nest->level;
    }
  }
}

static bool has_nowait(const struct nest *team) {
  EACH (nest, team->inner)
    if ((*nest)->nowait && !(*nest)->serial && !is_vouched_for(*nest)) return true;
  return false;
}

/* On the host one thread runs a team, and vector lanes have a test of their own. */
struct doubts *find_doubts(struct kernel *kernel) {
  struct doubts *doubts = NEW(struct doubts);
  *doubts = (struct doubts){.kernel = kernel, .formulas = start_formulas(kernel)};
  bool has_teams = has_device_code(kernel->nest->unit, kernel);
  gather(doubts);
  EACH_NEST (nest, kernel->nest) {
    if (nest->outer && (nest->serial || !has_teams)) continue;
    if (nest->loops.count && !is_vouched_for(nest)) doubt_nest(doubts, nest);
    if (is_scan(nest) && !is_vouched_for(nest)) doubt_finals(doubts, nest->analysis);
    if (has_teams && has_nowait(nest)) doubt_nowait(doubts, nest);
  }
  EACH (access, kernel->analysis->accesses) {
    const struct nest *nest = has_teams && !doubts->lacks_barriers ? header_of(*access) : NULL;
    if (nest && !is_vouched_for(nest)) doubt_header(doubts, *access, nest);
  }
  return doubts;
}
