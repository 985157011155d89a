/* Decides, for each scalar from outside a parallel loop, whether iterations may share it. */
#include "analysis/liveness.h"
#include "language/openmp.h"
#include "rules.h"

/* What some code does with one variable. */
struct usage {
  struct variable *variable;
  const struct access *write; /* the first that is not atomic */
  bool in_body, is_atomic, is_addressed;
  bool is_read_plainly; /* other than by an atomic operation */
  bool is_observed;     /* its value is used outside its own updates */
};

struct usages {
  LIST(struct usage *) list;
  struct map by_variable;
};

static struct usage *usage_of(struct usages *usages, struct variable *variable) {
  void **usage = map_place2(&usages->by_variable, variable, NULL);
  if (!*usage) *usage = *APPEND(usages->list) = NEW(struct usage);
  ((struct usage *)*usage)->variable = variable;
  return *usage;
}

/* What goes through a pointer from outside the code is no use of the variable's name. */
static void note_writes(struct usages *usages, const struct analysis *analysis) {
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    struct usage *usage =
        is_seen_memory(access) && !access->address.is_alias && !is_own(analysis, access)
            ? map_get(&usages->by_variable, variable_at(access->address))
            : NULL;
    if (!usage) continue;
    usage->is_observed |= !is_part_of_sum(access);
    usage->is_read_plainly |= !is_write(access) && !access->is_atomic;
    if (!is_write(access)) continue;
    usage->is_atomic |= access->is_atomic;
    if (!access->is_atomic && !usage->write) usage->write = access;
  }
}

static bool is_thread_local(const struct unit *unit, const struct variable *variable) {
  return variable->is_thread_local || (unit->options.openmp && variable->is_thread_private);
}

static void refuse_write_in_function(struct unit *unit, const struct callees *callees,
                                     const struct usage *usage) {
  const struct function *function = function_at(unit, offset_of(usage->write->node));
  note_calls(error_at(unit, offset_of(usage->write->node),
                      "iterations that run at once would all write '%s' through '%s'; %s",
                      usage->variable->name, function->name,
                      usage->is_observed ? "if it is a temporary, make it a local variable or a "
                                           "parameter; otherwise remove the directive"
                                         : "put '#pragma kpar atomic' before the update"),
             unit, callees, function);
}

static void check_thread_local(const struct nest *nest, const struct node *name,
                               const struct function *function) {
  struct unit *unit = nest->unit;
  const struct variable *variable = name->variable;
  struct message *error = NULL;
  if (!unit->options.openmp && variable->is_thread_private && use_of(name)->kind != NODE_LOAD)
    error =
        error_at(unit, offset_of(name),
                 "'%s' is threadprivate only with -fopenmp, so iterations would share it; %smake "
                 "it a local variable, or add on(host) and -fopenmp",
                 variable->name, function ? "" : format("add private(%s), ", variable->name));
  else if (!runs_on_host(nest) && is_thread_local(unit, variable))
    error = error_at(unit, offset_of(name),
                     "'%s' is thread-local, and other threads run the iterations; copy it to a "
                     "local variable before the loop, or add on(host)",
                     variable->name);
  if (error) note_calls(error, unit, &nest->callees, function);
}

/* `function` is null for the nest's own body. */
static void note_names(struct usages *usages, const struct nest *nest, const struct node *code,
                       const struct function *function) {
  EACH_NODE (name, code) {
    struct variable *variable = name->kind == NODE_VARIABLE ? name->variable : NULL;
    if (!variable || (function ? is_local(variable) : owns(nest, variable)) ||
        is_inner_private(nest, name) || map_get(&nest->partials, name))
      continue;
    check_thread_local(nest, name, function);
    if (function && owns(nest, variable))
      note_calls(
          error_at(nest->unit, offset_of(name),
                   "each iteration has its own '%s', but '%s' would use the global one; pass "
                   "it as an argument",
                   variable->name, function->name),
          nest->unit, &nest->callees, function);
    else if (is_scalar(variable->type)) {
      usage_of(usages, variable)->in_body |= !function;
      usage_of(usages, variable)->is_addressed |= takes_address(use_of(name));
    }
  }
}

/* Where the body names a variable that it writes, perhaps through its address. */
static size_t where_named(const struct nest *nest, const struct access *write,
                          const struct variable *variable) {
  if (!is_in_call(write) && write->lvalue && follows_pointer(write->lvalue))
    EACH (mention, variable->mentions)
      if (in_range(nest->range, offset_of(*mention)) && takes_address(use_of(*mention)))
        return offset_of(*mention);
  return offset_of(write->site);
}

static void check_indices(const struct nest *nest) {
  struct unit *unit = nest->unit;
  EACH (access, nest->analysis->accesses) {
    const struct variable *variable = is_write(*access) ? variable_at((*access)->address) : NULL;
    if (variable && is_index(nest, variable) && is_own(nest->analysis, *access))
      error_at(unit, where_named(nest, *access, variable),
               "the body changes the index '%s' of a parallel loop; change a copy of it instead",
               variable->name);
  }
  EACH (loop, nest->loops) {
    if (!loop->outlives || !is_address_kept(unit, loop->index, false)) continue;
    const struct access *read =
        access_by_pointer(nest->analysis, loop->index->type, ACCESS_READ, false);
    EACH (each, nest->analysis->accesses)
      if (!read && ((*each)->is_unseen ? call_kind((*each)->node) != CALL_FOREIGN
                                       : variable_at((*each)->address) == loop->index &&
                                             (*each)->address.is_alias))
        read = *each;
    if (read)
      add_note(error_at(unit, nest->offset,
                        "each iteration has its own '%s', but a pointer to the original is kept; "
                        "declare the index in the loop's header, and pass its value to the code "
                        "that needs it",
                        loop->index->name),
               offset_of(read->node), "this may read it through that pointer");
  }
}

/* A static variable outlives the call, so each function that names it must set it before it reads
 * it. */
static bool may_be_read_elsewhere(const struct nest *nest, const struct variable *variable) {
  const struct unit *unit = nest->unit;
  if (variable->is_named_elsewhere || is_local(variable)) return variable->is_named_elsewhere;
  if (variable->is_external || is_declared_in(nest, variable) || read_on_entry(nest, variable))
    return true;
  struct map asked = {0};
  EACH (mention, variable->mentions) {
    struct function *function = function_at(unit, offset_of(*mention));
    if (function == nest->function || !can_run(*mention) || !set_add(&asked, function)) continue;
    if (!function || map_get(&nest->callees.callers, function) || calls_unseen(&nest->callees) ||
        read_from_elsewhere(nest, function, variable))
      return true;
  }
  if (unit->options.openmp)
    EACH (line, unit->source.lines)
      if (!in_range(nest->function->range, line->range.begin) &&
          openmp_mention(line, variable->name) == MENTION_READ)
        return true;
  return false;
}

static const struct node *address_outside(const struct nest *nest,
                                          const struct variable *variable) {
  if (variable->is_address_taken)
    EACH (mention, variable->mentions)
      if (!in_range(nest->range, offset_of(*mention)) && can_run(*mention) &&
          takes_address(use_of(*mention)) && !is_overwritten(nest->unit, use_of(*mention)))
        return *mention;
  return NULL;
}

/* Where the body stores the variable's address in memory that is read afterwards. */
static const struct node *address_kept(const struct nest *nest, const struct variable *variable) {
  EACH (each, nest->analysis->accesses) {
    const struct access *store = *each;
    if (!is_write(store) || !store->stored || !is_pointer(store->type) ||
        is_own(nest->analysis, store) ||
        variable_at((struct value){.term = store->stored}) != variable)
      continue;
    const struct variable *holder = variable_at(store->address);
    if (!holder || !is_scalar(holder->type) || read_after(nest, holder, true)) return store->site;
  }
  return NULL;
}

/* Why it cannot be private; the text is null if it can. */
static struct note obstacle_to_privacy(const struct nest *nest, const struct variable *variable) {
  const struct node *at;
  if ((at = read_in_body(nest, variable)) != NULL)
    return (struct note){offset_of(at), "this may read the value that an earlier iteration left"};
  if ((at = read_after(nest, variable, true)) != NULL)
    return (struct note){offset_of(at), "this may read the value that the last iteration left"};
  if ((at = address_outside(nest, variable)) != NULL)
    return (struct note){offset_of(at), "its address is taken here, so any code may read it"};
  if ((at = address_kept(nest, variable)) != NULL)
    return (struct note){offset_of(at), "its address may outlive the iteration"};
  return (struct note){variable->offset, may_be_read_elsewhere(nest, variable)
                                             ? "code that kpar cannot follow may read it"
                                             : NULL};
}

/* A temporary that every iteration sets ends with the last one's value. A pointer that a GPU has
 * set would mean nothing on the host. */
static bool can_keep_last(const struct nest *nest, const struct variable *variable) {
  const struct type *type = variable->type;
  return !nest->outer && !is_scan(nest) && !holds_pointers(type) && exists_on_gpu(type) &&
         !type->is_volatile && !variable->is_register && !read_in_body(nest, variable) &&
         is_always_set(nest, variable) && !address_kept(nest, variable) &&
         !is_address_kept(nest->unit, variable, true) &&
         !(variable->is_static && (nest->callees.visible.count || calls_unseen(&nest->callees))) &&
         !is_declared_in(nest, variable);
}

static bool is_under_atomic(const struct node *node) {
  while (node->parent && (node->type || node->kind == NODE_EVALUATE || node->kind == NODE_BLOCK))
    node = node->parent;
  return is_directive(node, DIRECTIVE_ATOMIC);
}

static void refuse_write(const struct nest *nest, const struct usage *usage, struct note obstacle) {
  struct unit *unit = nest->unit;
  const struct node *write = usage->write->site;
  const char *name = usage->variable->name;
  if (write->kind == NODE_UPDATE && is_under_atomic(write))
    error_at(
        unit, offset_of(write),
        "'atomic' covers the statement's own update, not this one of '%s'; put 'v = %s;' under "
        "the directive, and use v afterwards",
        name, code_of(unit, write));
  else
    add_note(error_at(unit, where_named(nest, usage->write, usage->variable),
                      "iterations that run at once would all write '%s'; %s", name,
                      scalar_remedy(nest, usage->variable)),
             obstacle.offset, obstacle.text)
        ->race = read_in_body(nest, usage->variable) ? RACE_CARRIED : RACE_NONE;
}

/* Where the address is seen to be kept, any store of the right type may be through it. Where only
 * unseen code may have it, as with every external variable, that would slow most loops down. There
 * a store counts if it is to the very object that a pointer from outside points to. */
static bool may_be_written_by_pointer(const struct nest *nest, const struct variable *variable) {
  const struct location *location = location_of(nest->analysis, variable);
  if (variable->type->is_const || !is_address_kept(nest->unit, variable, true)) return false;
  bool is_seen = is_address_kept(nest->unit, variable, false);
  EACH (access, nest->analysis->accesses)
    if (is_seen && is_write(*access) && variable_at((*access)->address) == variable) return true;
  /* A team block runs once, so any store may be to it. */
  return (location && location->uses & KPAR_WRITTEN) || !nest->loops.count ||
         (is_seen &&
          (calls(&nest->callees, CALL_EXTERNAL) || calls(&nest->callees, CALL_INDIRECT))) ||
         access_by_pointer(nest->analysis, variable->type, ACCESS_WRITE, is_seen);
}

static void share(struct nest *nest, struct variable *variable) {
  set_add(&nest->shared, variable);
  variable->is_shared_global |= variable->is_static;
}

static bool may_be_written_unseen(const struct analysis *analysis, const struct usage *usage) {
  const struct location *location = location_of(analysis, usage->variable);
  if (!usage->is_addressed || !location) return false;
  EACH (access, analysis->accesses)
    if (((*access)->kind & ACCESS_WRITE) && !(*access)->is_atomic &&
        find_location((*access)->address.location) == location)
      return true;
  return location->escapes;
}

static bool is_target(const struct nest *nest, const struct variable *variable) {
  EACH_TARGET (target, nest)
    if (named_variable(target->lvalue) == variable) return true;
  return false;
}

static void decide(struct nest *nest, const struct usage *usage) {
  struct variable *variable = usage->variable;
  bool may_be_written = usage->write || may_be_written_unseen(nest->analysis, usage);
  if (!usage->in_body && is_target(nest, variable)) return;
  if (!may_be_written && !usage->is_atomic && !usage->is_addressed &&
      !variable->type->is_volatile && !may_be_written_by_pointer(nest, variable))
    return;
  if (!may_be_written || !nest->loops.count || is_thread_local(nest->unit, variable)) {
    share(nest, variable);
    return;
  }
  struct note obstacle = obstacle_to_privacy(nest, variable);
  bool by_function = usage->write && is_in_call(usage->write) &&
                     (!usage->in_body || named_variable(usage->write->lvalue) == variable);
  if (by_function)
    refuse_write_in_function(nest->unit, &nest->callees, usage);
  else if (!obstacle.text && usage->in_body)
    *APPEND(nest->privates) = (struct private_variable){.variable = variable};
  else if (usage->in_body && can_keep_last(nest, variable))
    *APPEND(nest->privates) = (struct private_variable){.variable = variable, .keeps_last = true};
  else if (usage->write)
    refuse_write(nest, usage, obstacle);
  else
    share(nest, variable);
}

/* `atomic` before `at++` keeps the count right, but not a later `out[at]`. */
static void check_running_indices(struct nest *nest, const struct usages *usages) {
  EACH (each, nest->analysis->accesses) {
    if (!is_write(*each) || nest->in_order || nest->outer) continue;
    EACH_MULTIPLE (part, (*each)->address.term) {
      const struct variable *variable =
          part->atom->kind == ATOM_LOAD ? variable_at(part->atom->address) : NULL;
      const struct usage *usage = map_get(&usages->by_variable, variable);
      if (usage && usage->is_atomic && usage->is_read_plainly && !nest->in_order)
        run_in_order(nest, (*each)->site,
                     format("this uses '%s' outside its atomic update", usage->variable->name),
                     format("for the same result, drop 'atomic', and use parallel_scan(+: %s) with "
                            "'#pragma kpar final' before this statement",
                            usage->variable->name));
    }
  }
}

void check_sharing(struct nest *nest) {
  struct usages usages = {0};
  note_names(&usages, nest, nest->body, NULL);
  EACH (function, nest->callees.visible) note_names(&usages, nest, (*function)->body, *function);
  note_writes(&usages, nest->analysis);
  check_indices(nest);
  check_running_indices(nest, &usages);
  EACH (usage, usages.list) decide(nest, *usage);
}

static void note_exported_names(struct unit *unit, struct usages *usages,
                                const struct callees *callees, const struct function *function) {
  EACH_NODE (name, function->body) {
    if (name->kind != NODE_VARIABLE || is_local(name->variable)) continue;
    name->variable->is_shared_global |= use_of(name)->kind != NODE_LOAD;
    if (is_scalar(name->type)) usage_of(usages, name->variable);
    if (is_thread_local(unit, name->variable))
      note_calls(error_at(unit, offset_of(name),
                          "'%s' is thread-local, and other threads run a kernel's iterations; pass "
                          "its value as an argument",
                          name->variable->name),
                 unit, callees, function);
  }
}

/* Its callers cannot see what it does to its file's variables. */
void check_exported(struct unit *unit, const struct exported_function *exported) {
  struct usages usages = {0};
  note_exported_names(unit, &usages, &exported->callees, exported->function);
  EACH (function, exported->callees.visible)
    note_exported_names(unit, &usages, &exported->callees, *function);
  note_writes(&usages, analyse_function(unit, exported->function));
  EACH (usage, usages.list)
    if ((*usage)->write && !is_thread_local(unit, (*usage)->variable))
      refuse_write_in_function(unit, &exported->callees, *usage);
}
