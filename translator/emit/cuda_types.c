/* C types as C++ for the device, with the same layout. */
#include "cuda.h"

#include <string.h>

const char *member_name(const struct field *field) {
  return *field->name ? device_identifier(field->name) : format("kpar_member%u", field->number);
}

static void add_bits(struct text *list, size_t count) {
  if (count) text_add(list, "unsigned char : %zu;\n", count);
}

/* Members that fill the bits from `begin` to `end`. */
static void add_gap(struct text *list, size_t begin, size_t end) {
  if (end <= begin) return;
  size_t whole = smaller(end, round_up(begin, 8)), bytes = (end - whole) / 8;
  add_bits(list, whole - begin);
  if (bytes) text_add(list, "char kpar_gap%zu[%zu];\n", whole, bytes);
  add_bits(list, (end - whole) % 8);
}

static void add_member(struct cuda *cuda, struct text *list, const struct field *field) {
  const struct type *type = field->type;
  bool is_empty = is_array(type) && !type->size;
  if (!field->record->is_packed && !field->is_bit_field &&
      field->alignment > type->plain->alignment)
    text_add(list, "alignas(%zu) ", field->alignment);
  text_add(list, "%s %s%s;\n", type_name(cuda, is_empty ? type->element : type),
           field->is_bit_field && !*field->name ? "" : member_name(field),
           field->is_bit_field ? format(" : %u", field->bits)
           : is_empty          ? "[0]"
                               : "");
}

/* A packed record has every gap spelled out, so that only `packed` itself must mean the same. */
static const char *members(struct cuda *cuda, const struct record *record) {
  struct text list = {0};
  size_t end = 0;
  EACH (field, record->fields) {
    if (record->is_packed && field->is_bit_field && !*field->name) continue;
    if (record->is_packed) add_gap(&list, end, field->bit_offset);
    add_member(cuda, &list, field);
    if (!record->is_union)
      end = field->bit_offset + (field->is_bit_field ? field->bits : field->type->size * 8);
  }
  if (record->pads_last_bits) add_gap(&list, end, record->type->size * 8);
  return record->fields.count ? text_string(&list) : "char kpar_nothing[0];\n";
}

static void define_record(struct cuda *cuda, const struct record *record, const char *name) {
  const char *list = members(cuda, record);
  struct text *out = &cuda->declarations;
  text_add(out, "%s __attribute__((%saligned(%zu))) %s {\n%s};\n",
           record->is_union ? "union" : "struct", record->is_packed ? "packed, " : "",
           record->type->alignment, name, list);
  text_add(out, "static_assert(sizeof(%s) == %zu", name, record->type->size);
  EACH (field, record->fields)
    if (!field->is_bit_field)
      text_add(out, " && __builtin_offsetof(%s, %s) == %zu", name, member_name(field),
               field->bit_offset / 8);
  text_add(out, ", \"the host's layout\");\n\n");
  *APPEND(cuda->unit->device_records) = record;
}

static const char *record_name(struct cuda *cuda, const struct record *record, bool complete) {
  const char *name = map_get(&cuda->file_names, record);
  if (!name) {
    name = format("%st%zu", device_identifier(*record->name ? record->name : "unnamed"),
                  cuda->records++);
    map_put(&cuda->file_names, record, name);
    text_add(&cuda->declarations, "%s %s;\n", record->is_union ? "union" : "struct", name);
  }
  if (complete && record->is_complete && set_add(&cuda->defined, record))
    define_record(cuda, record, name);
  return name;
}

static const char *spell(struct cuda *cuda, const struct type *type, bool complete);

static const char *unqualified(struct cuda *cuda, const struct type *type, bool complete) {
  if (type->kind == TYPE_FUNCTION) return "void";
  if (is_pointer(type)) {
    const char *target = spell(cuda, type->element, false);
    return format(target[strlen(target) - 1] == '*' ? "%s*" : "%s *", target);
  }
  if (!exists_on_gpu(type))
    return format("kpar::opaque<%zu, %zu>", type->size, type->plain->alignment);
  if (is_complex(type)) return format("kpar::complex<%s>", type->element->basic);
  return is_record(type) ? record_name(cuda, type->record, complete) : type->basic;
}

static const char *spell(struct cuda *cuda, const struct type *type, bool complete) {
  if (has_open_size(type)) return type_name(cuda, type->element);
  if (is_array(type))
    return format("kpar::array<%s, %zu>", type_name(cuda, type->element), larger(type->count, 1));
  const char *name = unqualified(cuda, type, complete);
  /* C++ cannot copy a volatile struct. */
  return type->is_volatile && !type->is_atomic && (is_real(type) || is_pointer(type))
             ? format("%s volatile", name)
             : name;
}

const char *type_name(struct cuda *cuda, const struct type *type) {
  const char *name = map_get(&cuda->file_names, type);
  if (!name) map_put(&cuda->file_names, type, name = spell(cuda, type, true));
  return name;
}

const char *value_name(struct cuda *cuda, const struct type *type) {
  return type_name(cuda, type->plain);
}

const char *copyable_name(struct cuda *cuda, const struct type *type) {
  return is_array(type)
             ? format("kpar::values<%s, %zu>", value_name(cuda, type->element), type->count)
             : value_name(cuda, type);
}
