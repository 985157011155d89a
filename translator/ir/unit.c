/* A file's messages, and the changes to its host text. */
#include "unit.h"

#include <ctype.h>
#include <string.h>

const char *code_of(const struct unit *unit, const struct node *node) {
  if (node->kind == NODE_ELEMENT && node->is_implicit)
    return format("(*%s)", code_of(unit, child(node, 0)));
  if (node->first_word) return words_text(node->first_word, node->last_word);
  /* GCC pads what a system header's macro brings, to keep the columns. */
  struct text text = {0};
  bool in_string = false;
  for (const char *at = source_code(&unit->source, node->range); *at; at++) {
    size_t spaces = in_string ? 0 : strspn(at, " ");
    in_string ^= *at == '"';
    if (spaces) at += spaces - 1;
    if (spaces < 2 ||
        (text.length && !strchr("([", text.data[text.length - 1]) && !strchr(")]", at[1])))
      text_append(&text, at, 1);
  }
  return text_string(&text);
}

static const char *formatted(const char *format, va_list arguments) {
  struct text text = {0};
  text_add_list(&text, format, arguments);
  return text.data;
}

struct message *error_at(struct unit *unit, size_t offset, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = formatted(format, arguments);
  va_end(arguments);
  return report_add(&unit->report, (struct message){.offset = offset, .text = text});
}

struct message *warning_at(struct unit *unit, size_t offset, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  struct message warning = {
      .is_warning = true, .offset = offset, .text = formatted(format, arguments)};
  va_end(arguments);
  return report_add(&unit->report, warning);
}

struct function *function_at(const struct unit *unit, size_t offset) {
  size_t low = 0, high = unit->functions.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    struct function *function = unit->functions.items[middle];
    if (in_range(function->range, offset)) return function;
    if (offset < function->range.begin)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}

struct message *note_calls(struct message *message, const struct unit *unit,
                           const struct callees *callees, const struct function *function) {
  struct map noted = {0};
  for (const struct node *call;
       function && (call = map_get(&callees->callers, function)) && set_add(&noted, function);
       function = function_at(unit, offset_of(call)))
    add_note(message, offset_of(call), format("'%s' is called here", function->name));
  return message;
}

bool report_parse_errors(struct unit *unit, struct range range) {
  size_t low = 0, high = unit->parse_errors.count;
  const struct message *errors = unit->parse_errors.items;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (errors[middle].offset < range.begin)
      low = middle + 1;
    else
      high = middle;
  }
  for (; high < unit->parse_errors.count && errors[high].offset <= range.end; high++)
    report_add(&unit->report, errors[high]);
  return high > low;
}

struct site *add_site(struct unit *unit, enum site_kind kind, struct range range) {
  struct site *site = APPEND(unit->sites);
  site->kind = kind;
  site->range = range;
  return site;
}

struct site *add_directive_site(struct unit *unit, enum site_kind kind,
                                const struct pragma *pragma) {
  struct site *site = add_site(unit, kind, pragma->node->range);
  site->directive = pragma_kind(pragma);
  if (governs_statement(site->directive)) site->statement = governed(pragma)->range;
  return site;
}

/* The emitter sorts the sites, and still asks for these texts. */
struct replacement {
  size_t site;
  const char *text;
};

void replace_text(struct unit *unit, struct range range, const char *text) {
  void **place = map_place2(&unit->replacements, (void *)range.begin, (void *)range.end);
  struct replacement *replacement = *place;
  if (!replacement) {
    replacement = *place = NEW(struct replacement);
    replacement->site = unit->sites.count;
    add_site(unit, SITE_TEXT, range);
  }
  replacement->text = unit->sites.items[replacement->site].text = text;
}

const char *replaced_text(const struct unit *unit, const struct node *expression) {
  struct text text = {0};
  struct range rest = expression->range;
  EACH_IN_TEXT (node, expression) {
    const struct replacement *replacement =
        map_get2(&unit->replacements, (void *)node->range.begin, (void *)node->range.end);
    if (!replacement || node->range.begin < rest.begin) continue;
    text_add(&text, "%s%s", source_code(&unit->source, (struct range){rest.begin, offset_of(node)}),
             replacement->text);
    rest.begin = node->range.end;
  }
  text_add(&text, "%s", source_code(&unit->source, rest));
  return text.data;
}

const char *device_identifier(const char *name) {
  struct text text = {0};
  for (const unsigned char *at = (const unsigned char *)name; *at; at++)
    text_add(&text, isalnum(*at) || *at == '_' ? "%c" : "_%X", *at);
  text_add(&text, "_");
  return text.data;
}

const char *global_symbol(const struct unit *unit, const struct variable *variable) {
  return format("%sglobal%s", device_identifier(variable->name), unit->suffix);
}
