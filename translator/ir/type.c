/* Questions about types, and the types that passes make. */
#include "type.h"

const struct type *innermost_element(const struct type *type) {
  while (is_array(type)) type = type->element;
  return type;
}

const struct type *fixed_element(const struct type *type) {
  while (has_open_size(type)) type = type->element;
  return type;
}

bool holds_pointers(const struct type *type) {
  type = innermost_element(type);
  return is_record(type) ? type->record->holds_pointers : is_pointer(type);
}

bool exists_on_gpu(const struct type *type) {
  type = innermost_element(type);
  if (type->is_atomic && (is_complex(type) || is_record(type) || type->size > 8)) return false;
  if (is_complex(type)) return type->element->kind == TYPE_REAL && type->element->basic;
  return is_pointer(type) || is_record(type) || type->basic;
}

static const struct type *derived(struct type shape) {
  struct type *type = NEW(struct type);
  *type = shape;
  return type->plain = type;
}

const struct type *pointer_to(const struct type *type) {
  return derived((struct type){.kind = TYPE_POINTER,
                               .spelling = format("%s *", type->spelling),
                               .size = sizeof(void *),
                               .alignment = sizeof(void *),
                               .element = type});
}

const struct type *array_of(const struct type *element, size_t count) {
  return derived((struct type){.kind = TYPE_ARRAY,
                               .spelling = format("%s[%zu]", element->spelling, count),
                               .size = count * element->size,
                               .alignment = element->alignment,
                               .element = element,
                               .count = count});
}

bool has_exact_size(const struct type *type) {
  size_t fields = is_record(type) ? type->record->fields.count : 0;
  return !type->is_incomplete &&
         !(fields && type->record->fields.items[fields - 1].type->is_incomplete);
}

struct bit_run run_of(const struct field *field) {
  const struct field *fields = field->record->fields.items, *first = field;
  size_t end = 0;
  while (first > fields && first[-1].is_bit_field && first[-1].bits) first--;
  for (const struct field *each = first;
       each < fields + field->record->fields.count && each->is_bit_field && each->bits; each++)
    end = larger(end, (each->bit_offset + each->bits + 7) / 8);
  return (struct bit_run){first->bit_offset / 8, end - first->bit_offset / 8};
}
