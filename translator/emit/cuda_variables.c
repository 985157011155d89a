/* What variables are called on the device, their declarations and their initialisers. */
#include "analysis/access.h"
#include "cuda.h"

#include <string.h>

/* Unique in the whole function, since the scopes of C and C++ differ. */
const char *fresh_name(struct cuda *cuda, const char *wanted) {
  const char *name = device_identifier(wanted);
  size_t count = count_string(&cuda->taken, name);
  return count == 1 ? name : format("%s%zu", name, count);
}

static const char *new_name(struct cuda *cuda, const struct variable *variable) {
  return variable->is_generated ? variable->name : fresh_name(cuda, variable->name);
}

const char *argument_name(struct cuda *cuda, const struct argument *argument) {
  const char *name = map_get(&cuda->names, argument);
  if (!name) map_put(&cuda->names, argument, name = new_name(cuda, argument->variable));
  return name;
}

const char *global_name(struct cuda *cuda, const struct variable *variable) {
  const char *name = map_get(&cuda->file_names, variable);
  if (name) return name;
  const char *type = is_global_object(variable) ? format("%s *", type_name(cuda, variable->type))
                                                : value_name(cuda, variable->type);
  map_put(&cuda->file_names, variable, name = global_symbol(cuda->unit, variable));
  text_add(&cuda->declarations, "extern \"C\" { __constant__ %s %s; }\n", type, name);
  return name;
}

/* Declarations of one array may differ in whether they give its size. */
static const char *object_at(struct cuda *cuda, const char *pointer, const struct type *declared,
                             const struct type *seen_as) {
  const char *type = type_name(cuda, seen_as);
  if (strcmp(type, type_name(cuda, declared)) != 0) pointer = format("((%s *)%s)", type, pointer);
  return has_open_size(seen_as) ? pointer : format("(*%s)", pointer);
}

const char *variable_text(struct cuda *cuda, struct variable *variable,
                          const struct type *seen_as) {
  const char *name = variable->is_generated ? variable->name : map_get(&cuda->names, variable);
  const struct argument *argument = argument_for(cuda->kernel, variable);
  if (name) return name;
  if (argument) {
    name = argument_name(cuda, argument);
    if (argument->kind == KPAR_ARGUMENT_OBJECT)
      return object_at(cuda, name, argument->type, seen_as);
    return is_array(argument->type) ? format("%s.at", name) : name;
  }
  if (is_table(cuda->unit, variable))
    return table_text(cuda, variable->table, variable->table->type, variable->name);
  name = global_name(cuda, variable);
  return is_global_object(variable) ? object_at(cuda, name, variable->type, seen_as) : name;
}

/* Initialisers become stores into cleared memory, since C++ has neither C's designators nor its
 * conversions. */
static void put_stores(struct cuda *cuda, const char *object, const struct type *type,
                       const struct node *value, const char *end) {
  if (value->kind == NODE_STRING) {
    size_t bytes = value->string->length * value->string->width;
    put(cuda, "::memcpy((void *)&%s, %s, %z)%s", object, quoted_bytes(value->string->bytes, bytes),
        smaller(bytes, type->size), end);
  } else if (value->kind != NODE_LIST) {
    put(cuda, "%s = %a%s", object, type, value, end);
  } else {
    EACH_CHILD (item, value)
      put_stores(cuda,
                 item->field ? format("%s.%s", object, member_name(item->field))
                             : format("%s[%zu]", object, (size_t)item->integer),
                 item->type, child(item, 0), end);
  }
}

/* `end` follows each store. */
void put_initialiser(struct cuda *cuda, struct variable *variable, const struct node *value,
                     const char *end) {
  const struct type *type = variable->type;
  const char *object = variable_text(cuda, variable, type);
  if (type->extent)
    put(cuda, "::memset((void *)%s, 0, %s * sizeof *%s)%s", object,
        variable_text(cuda, type->extent, type->extent->type), object, end);
  else if (value->kind == NODE_LIST || is_array(type))
    put(cuda, "kpar::clear(%s)%s", object, end);
  put_stores(cuda, object, type, value, end);
}

/* A declaration never has a value of its own, since C++ lets no jump pass one. */
static void declare_local(struct cuda *cuda, const struct variable *variable) {
  const char *name = new_name(cuda, variable);
  if (variable->is_over_aligned) put(cuda, "alignas(%z) ", variable->alignment);
  put(cuda, "%s %s;\n",
      variable->is_generated ? copyable_name(cuda, variable->type)
                             : type_name(cuda, variable->type),
      name);
  map_put(&cuda->names, variable, name);
}

static void declare_in_storage(struct cuda *cuda, const struct node *node,
                               const struct storage *storage) {
  const struct variable *variable = node->variable;
  const struct section *section = map_get(&cuda->code->sections, variable);
  const char *name = new_name(cuda, variable), *label = quoted(variable->name);
  const char *type =
      section ? value_name(cuda, variable->type) : format("%s *", type_name(cuda, variable->type));
  const char *bytes = child(node, 1) ? expression_text(cuda, child(node, 1))
                                     : format("%zuUL", variable->type->size);
  if (storage->on_heap) put(cuda, "kpar::heap_array %sheap(%s, %s);\n", name, bytes, label);
  if (storage->is_checked)
    put(cuda, "kpar::check_scratch(%s, kpar_places.at[%z], %s);\n", bytes, storage->scratch, label);
  put(cuda, "%s %s;\n%s = (%s)%s;\n", type, name, name, type,
      storage->on_heap ? format("%sheap.data", name) : format("kpar_scratch%zu", storage->scratch));
  if (section) type_name(cuda, variable->type->element);
  if (section && section->first) put(cuda, "%s -= %o;\n", name, section->first);
  map_put(&cuda->names, variable,
          section || has_open_size(variable->type) ? name : format("(*%s)", name));
}

/* The size of a type in a cast, or in a statement expression that gives a pointer, is still needed
 * afterwards. */
static bool outlasts_its_expression(const struct node *node) {
  if (node->kind != NODE_DECLARE || !node->variable->is_extent) return false;
  const struct node *outer = node->parent->parent;
  return node->parent->kind == NODE_SEQUENCE ||
         (is_kind(outer, NODE_SEQUENCE) && is_pointer(outer->type));
}

/* See host_loops.c. One that the threads of a team share lies in storage. */
static void use_original(struct cuda *cuda, struct variable *variable, const char *original) {
  const char *own = variable_text(cuda, variable, variable->type);
  const struct nest *nest = cuda->kernel->nest;
  const char *is_last =
      nest->in_order ? "true" : format("kpar::is_last(kpar_g, kpar_at, %zu)", nest->loops.count);
  bool is_pointer = map_get(&cuda->code->sections, variable) || has_open_size(variable->type);
  const char *pointer = is_pointer ? own : format("%.*s", (int)strlen(own) - 3, own + 2);
  if (map_get(&cuda->code->storage, variable))
    put(cuda, "if (%s && %s) %s = (decltype(%s))%s;\n", is_last, original, pointer, pointer,
        original);
  else
    put(cuda, "kpar::last_value<sizeof %s> %s_keeper(&%s, %s ? %s : nullptr);\n", own, original,
        own, is_last, original);
}

void put_declaration(struct cuda *cuda, const struct node *node) {
  const struct storage *storage = map_get(&cuda->code->storage, node->variable);
  if (!is_local(node->variable)) return;
  if (storage)
    declare_in_storage(cuda, node, storage);
  else if (!outlasts_its_expression(node))
    declare_local(cuda, node->variable);
  const struct variable *original = map_get(&cuda->code->originals, node->variable);
  if (original) use_original(cuda, node->variable, original->name);
  if (cuda->watching) cuda_watch_private(cuda, node->variable);
  if (child(node, 0)) put_initialiser(cuda, node->variable, child(node, 0), ";\n");
}

void put_temporaries(struct cuda *cuda) {
  EACH_NODE (node, cuda->code->body)
    if ((node->kind == NODE_LITERAL || outlasts_its_expression(node)) &&
        !map_get(&cuda->code->storage, node->variable))
      declare_local(cuda, node->variable);
}
