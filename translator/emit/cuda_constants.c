/* Numbers, strings and constant tables for the device. */
#include "cuda.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *integer_text(wide value, const struct type *type) {
  const char *name = type->basic;
  if (type->size >= sizeof(int) && type->size <= sizeof(long) && value >= 0)
    return format("%lu%s%s", (unsigned long)value, type->is_signed ? "" : "U",
                  strstr(name, "long long") ? "LL"
                  : strstr(name, "long")    ? "L"
                                            : "");
  if (value > LONG_MIN && value <= LONG_MAX) return format("((%s)%ld)", name, (long)value);
  if (type->size <= sizeof(long)) return format("((%s)%luUL)", name, (unsigned long)value);
  return format("((%s)((unsigned __int128)%luUL << 64 | %luUL))", name,
                (unsigned long)(value >> 64), (unsigned long)value);
}

/* Some programs tell a missing value from other NaNs by its low bits. */
static const char *payload_text(double nan, bool single) {
  uint64_t bits;
  memcpy(&bits, &nan, sizeof bits);
  bits = (bits & ((1ULL << (DBL_MANT_DIG - 2)) - 1)) >> (single ? DBL_MANT_DIG - FLT_MANT_DIG : 0);
  return bits ? format("%" PRIu64, bits) : "";
}

/* With the fewest digits that give it back. */
static const char *real_text(double value, bool single) {
  const char *suffix = single ? "f" : "", *sign = signbit(value) ? "-" : "";
  char text[32];
  if (isnan(value))
    return format("(%s__builtin_nan%s(\"%s\"))", sign, suffix, payload_text(value, single));
  if (isinf(value)) return format("(%s__builtin_huge_val%s())", sign, suffix);
  int digits = 0;
  do snprintf(text, sizeof text, "%.*g", ++digits, value);
  while ((single ? strtof(text, NULL) : strtod(text, NULL)) != value);
  return format(*sign ? "(%s%s%s)" : "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", suffix);
}

const char *number_text(const struct node *constant) {
  const struct type *type = constant->type;
  if (is_integer(type)) return integer_text(constant->integer, type);
  if (!is_complex(type)) return real_text(constant->number.real, type->size == sizeof(float));
  bool single = type->element->size == sizeof(float);
  return format("(kpar::complex<%s>{%s, %s})", type->element->basic,
                real_text(constant->number.real, single),
                real_text(constant->number.imaginary, single));
}

static const char *table_name(struct cuda *cuda, const struct node *value, const struct type *type,
                              const char *wanted);

static void add_characters(struct text *out, const struct string *string, const struct type *type) {
  text_add(out, "{");
  for (size_t i = 0; i < smaller(string->length, type->count); i++) {
    unsigned unit = 0;
    memcpy(&unit, string->bytes + i * string->width, string->width);
    text_add(out, "%s(%s)%u", i ? ", " : "", type->element->basic, unit);
  }
  text_add(out, "}");
}

static void add_constant(struct cuda *cuda, struct text *out, const struct node *value,
                         const struct type *type);

static void add_items(struct cuda *cuda, struct text *out, const struct node *list) {
  size_t next = 0;
  text_add(out, "{");
  EACH_CHILD (item, list) {
    size_t number = item->field ? item->field->number : (size_t)item->integer;
    for (; next < number; next++) {
      const struct field *skipped = item->field ? &item->field->record->fields.items[next] : NULL;
      if (!skipped || !skipped->is_bit_field || *skipped->name) text_add(out, "{}, ");
    }
    add_constant(cuda, out, child(item, 0), item->type);
    text_add(out, ", ");
    next++;
  }
  text_add(out, "}");
}

static void add_constant(struct cuda *cuda, struct text *out, const struct node *value,
                         const struct type *type) {
  const struct node *text = without_casts(value);
  if (value->kind == NODE_LIST)
    add_items(cuda, out, value);
  else if (is_array(type))
    add_characters(out, text->string, type);
  else if (!is_pointer(type))
    text_add(out, "%s", exists_on_gpu(type) ? number_text(value) : "{}");
  else if (text->kind != NODE_STRING)
    text_add(out, "nullptr");
  else
    text_add(out, "(%s)%s", value_name(cuda, type),
             text->string->width > 1 ? table_name(cuda, text, text->type, "text")
                                     : quoted_bytes(text->string->bytes, text->string->length));
}

/* The device's copy is declared when it is first needed. */
static const char *table_name(struct cuda *cuda, const struct node *value, const struct type *type,
                              const char *wanted) {
  const char *name = map_get(&cuda->file_names, value);
  if (name) return name;
  struct text elements = {0};
  const char *spelled = type_name(cuda, type);
  add_constant(cuda, &elements, value, type);
  map_put(&cuda->file_names, value,
          name = format("%sc%zu", device_identifier(wanted), cuda->tables++));
  text_add(&cuda->declarations, "static __device__ %s const %s = %s;\n", spelled, name,
           elements.data);
  return name;
}

const char *table_text(struct cuda *cuda, const struct node *value, const struct type *type,
                       const char *wanted) {
  const char *name = table_name(cuda, value, type, wanted);
  return format("const_cast<%s &>(%s)", type_name(cuda, type), name);
}

void put_string(struct cuda *cuda, const struct node *string) {
  if (string->string->width > 1)
    put(cuda, "%s", table_text(cuda, string, string->type, "text"));
  else
    put(cuda, "(*(%T *)%s)", string->type,
        quoted_bytes(string->string->bytes, string->string->length));
}
