/* What a kernel takes from outside: variables, and paths such as `s->mesh->n` or `size[1]` that the
 * launch can follow once for all iterations. */
#include "passes.h"

#include <ctype.h>
#include <string.h>

/* A kernel's parameters may take 4 KiB. */
enum { MOST_PATH_BYTES = 2048, MOST_LARGE_BYTES = 2560, LARGE = 16 };

/* A larger array may lie on the device, from where a launch would have to fetch its element. */
enum { MOST_ARRAY_BYTES = 255 };

struct path {
  const struct node *lvalue;
  struct variable *variable;
};

struct captures {
  struct kernel *kernel;
  const struct nest *nest;
  struct changes *changes;
  struct map paths;   /* by a hash and a number */
  struct map asked;   /* pointers */
  struct map reached; /* those of them that the launch can load */
  struct map extent_texts;
  size_t large_bytes;
};

struct captures *start_captures(struct kernel *kernel) {
  struct captures *captures = NEW(struct captures);
  const struct nest *nest = kernel->nest;
  *captures = (struct captures){
      .kernel = kernel, .nest = nest, .changes = kernel->changes = find_changes(nest)};
  EACH_IN_TEXT (node, nest->body)
    if (node->kind == NODE_VARIABLE && !is_declared_in(nest, node->variable))
      name_extents(&captures->extent_texts, node->type, node->variable->name);
  EACH (loop, nest->loops)
    name_extents(&captures->extent_texts, loop->index->type, loop->index->name);
  return captures;
}

struct variable *add_argument(struct kernel *kernel, struct argument argument) {
  if (!argument.bytes) argument.bytes = "0";
  argument.size = argument.kind == KPAR_ARGUMENT_OBJECT ? sizeof(void *) : argument.type->size;
  *APPEND(kernel->arguments) = argument;
  map_put(&kernel->argument_numbers, argument.variable, (void *)kernel->arguments.count);
  return argument.variable;
}

struct node *pass_number(struct kernel *kernel, const char *text, const char *host) {
  const struct type *type = kernel->nest->unit->types.long_type;
  struct argument argument = {.text = text,
                              .variable = new_variable(text, type, 0),
                              .type = type,
                              .passed = true,
                              .host = format("(long)(%s)", host)};
  return load_of(name_of(add_argument(kernel, argument), (struct range){kernel->nest->offset, 0}));
}

static const char *extent_text(const struct captures *captures, const struct variable *extent) {
  const char *text = map_get(&captures->extent_texts, extent);
  return text ? text : map_get(&captures->nest->unit->extent_texts, extent);
}

/* Device functions reach a global by themselves, and so does a kernel that declares one. */
static bool is_argument(const struct captures *captures, struct variable *variable) {
  const struct nest *nest = captures->nest;
  bool of_header = variable->is_hidden && variable->offset < nest->body->range.begin;
  return (!is_declared_in(nest, variable) || of_header) && !variable->is_generated &&
         !is_table(nest->unit, variable) &&
         (!variable->is_hidden || extent_text(captures, variable));
}

static bool is_object(const struct captures *captures, const struct variable *variable) {
  return is_global_object(variable) || map_get(&captures->nest->shared, variable);
}

/* Where it is declared, an array may have a size that it lacks at the kernel. */
static size_t variable_number(struct captures *captures, const struct node *name) {
  struct kernel *kernel = captures->kernel;
  struct variable *variable = name->variable;
  if (!argument_for(kernel, variable)) {
    bool object = is_object(captures, variable);
    add_argument(kernel, (struct argument){
                             .text = variable->name,
                             .kind = object ? KPAR_ARGUMENT_OBJECT : KPAR_ARGUMENT_VALUE,
                             .variable = variable,
                             .type = name->type,
                             .host = variable->is_hidden
                                         ? format("(long)(%s)", extent_text(captures, variable))
                                         : format("%s%s", object ? "&" : "", variable->name),
                             .bytes = object && has_exact_size(name->type)
                                          ? format("sizeof %s", variable->name)
                                          : NULL});
  }
  return (size_t)(argument_for(kernel, variable) - kernel->arguments.items);
}

/* Paths. */

static bool is_loadable(struct captures *captures, const struct node *lvalue);

static bool is_reached(struct captures *captures, const struct node *pointer) {
  if (pointer->kind == NODE_VARIABLE)
    return is_argument(captures, pointer->variable) && !is_object(captures, pointer->variable) &&
           !owns(captures->nest, pointer->variable);
  if (set_add(&captures->asked, pointer) && is_loadable(captures, pointer))
    set_add(&captures->reached, pointer);
  return map_get(&captures->reached, pointer) != NULL;
}

static bool is_small_array(const struct type *type) {
  return is_array(type) && is_arithmetic(innermost_element(type)) && type->size &&
         type->size <= MOST_ARRAY_BYTES;
}

/* Whether it lies at a constant offset in a struct or a small array from outside, or in a struct
 * that a pointer which the launch can load points to. */
static bool has_fixed_way(struct captures *captures, const struct node *lvalue) {
  const struct nest *nest = captures->nest;
  const struct node *subscript = lvalue->kind == NODE_ELEMENT ? child(lvalue, 1) : NULL;
  if (map_get(&nest->partials, lvalue)) return false;
  if (lvalue->kind == NODE_VARIABLE)
    return (is_record(lvalue->type) || is_small_array(lvalue->type)) &&
           is_argument(captures, lvalue->variable) && !owns(nest, lvalue->variable);
  if (lvalue->kind == NODE_MEMBER)
    return lvalue->is_lvalue && !lvalue->field->is_bit_field && !lvalue->field->runs_to_end &&
           has_fixed_way(captures, child(lvalue, 0));
  if (lvalue->kind != NODE_ELEMENT ||
      (subscript && (!is_integer_constant(subscript) || subscript->integer < 0)))
    return false;
  if (!follows_pointer(lvalue)) return has_fixed_way(captures, step_back(lvalue));
  return (!subscript || !subscript->integer) && is_record(lvalue->type) &&
         step_back(lvalue)->is_lvalue && is_reached(captures, step_back(lvalue));
}

static bool is_loadable(struct captures *captures, const struct node *lvalue) {
  const struct variable *storage = storage_of(lvalue);
  if (storage && is_array(storage->type) && is_array(lvalue->type)) return false;
  return lvalue->type->size && lvalue->type->size <= MOST_PATH_BYTES &&
         has_fixed_way(captures, lvalue) && is_stable(captures->changes, lvalue);
}

/* A part of it is loaded instead if that can be; so an array or a struct only where a subscript
 * varies, a bit-field is read or the whole is. */
static bool is_worth_loading(const struct node *lvalue) {
  const struct node *user = lvalue->parent;
  if (use_of(lvalue)->kind != NODE_LOAD) return false;
  if (user->kind == NODE_MEMBER) return user->field->is_bit_field;
  if (user->kind != NODE_DECAY) return true;
  const struct node *subscript = child(user->parent, 1);
  return subscript && (!is_integer_constant(subscript) || subscript->integer < 0);
}

static const char *name_for(const char *text) {
  struct text name = {0};
  for (const char *at = text; *at && name.length < 40; at++)
    if (isalnum((unsigned char)*at) || *at == '_')
      text_add(&name, "%s%c",
               name.length && !isalnum((unsigned char)at[-1]) && at[-1] != '_' ? "_" : "", *at);
  return text_string(&name);
}

static struct path *path_for(struct captures *captures, const struct node *lvalue) {
  size_t hash = expression_hash(lvalue);
  for (size_t attempt = 0;; attempt++) {
    void **place = map_place2(&captures->paths, (void *)hash, (void *)attempt);
    struct path *path = *place ? *place : (*place = NEW(struct path));
    if (!path->lvalue) path->lvalue = lvalue;
    if (same_expression(path->lvalue, lvalue)) return path;
  }
}

static size_t path_number(struct captures *captures, const struct node *lvalue) {
  struct kernel *kernel = captures->kernel;
  struct path *path = path_for(captures, lvalue);
  if (!path->variable) {
    struct argument argument = {.text = code_of(captures->nest->unit, lvalue),
                                .kind = KPAR_ARGUMENT_PATH,
                                .type = lvalue->type,
                                .host = ""};
    const struct node *step = lvalue;
    for (; step->kind != NODE_VARIABLE && !follows_pointer(step); step = step_back(step))
      argument.offset += step->kind == NODE_MEMBER ? step->field->bit_offset / 8
                         : child(step, 1) ? (size_t)child(step, 1)->integer * step->type->size
                                          : 0;
    if (step->kind != NODE_VARIABLE) step = step_back(step);
    argument.parent =
        step->kind == NODE_VARIABLE ? variable_number(captures, step) : path_number(captures, step);
    argument.variable = new_variable(name_for(argument.text), lvalue->type, 0);
    path->variable = add_argument(kernel, argument);
  }
  return (size_t)(argument_for(kernel, path->variable) - kernel->arguments.items);
}

static bool takes_path(struct captures *captures, const struct node *lvalue) {
  if (lvalue->first_word || !is_worth_loading(lvalue) || !is_loadable(captures, lvalue))
    return false;
  if (lvalue->type->size <= LARGE || path_for(captures, lvalue)->variable) return true;
  if (captures->large_bytes + lvalue->type->size > MOST_LARGE_BYTES) return false;
  captures->large_bytes += lvalue->type->size;
  return true;
}

struct node *capture(struct captures *captures, const struct node *lvalue) {
  size_t number;
  if (takes_path(captures, lvalue))
    number = path_number(captures, lvalue);
  else if (lvalue->kind == NODE_VARIABLE && is_argument(captures, lvalue->variable))
    number = variable_number(captures, lvalue);
  else
    return NULL;
  struct argument *argument = &captures->kernel->arguments.items[number];
  struct node *name = name_of(argument->variable, lvalue->range);
  argument->passed = true;
  name->type = lvalue->type;
  name->gpu_problem = lvalue->gpu_problem;
  return name;
}
