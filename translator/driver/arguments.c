/* The classified arguments of a cc command line, and the questions that kparcc asks of them. */
#include "arguments.h"

bool is_source(const Argument *argument) {
  return argument->kind != INPUT_LINKER && argument->kind != INPUT_HEADER;
}

bool is_c_source(const Argument *argument) {
  return argument->kind == INPUT_C || argument->kind == INPUT_PREPROCESSED_C;
}

size_t count_where(Arguments arguments, bool (*holds)(const Argument *)) {
  size_t count = 0;
  for (size_t i = 0; i < arguments.count; i++) count += holds(&arguments.items[i]);
  return count;
}

bool has_input(Arguments arguments, InputKind kind) {
  for (size_t i = 0; i < arguments.count; i++)
    if (arguments.items[i].role == ROLE_INPUT && arguments.items[i].kind == kind) return true;
  return false;
}

const Argument *last_with(Arguments arguments, Role role) {
  for (size_t i = arguments.count; i-- > 0;)
    if (arguments.items[i].role == role) return &arguments.items[i];
  return NULL;
}

const char *last_value(Arguments arguments, Role role, const char *otherwise) {
  const Argument *last = last_with(arguments, role);
  return last ? last->value : otherwise;
}

bool has_word(Arguments arguments, const char *word) {
  for (size_t i = 0; i < arguments.count; i++)
    if (equal(arguments.items[i].word, word)) return true;
  return false;
}

bool switched_on(Arguments arguments, Role role) {
  const Argument *last = last_with(arguments, role);
  return last && !starts_with(last->word, "-fno-");
}

void add_argument(Words *command, const Argument *argument) {
  words_push(command, argument->word);
  if (argument->next) words_push(command, argument->next);
}

void add_options(Words *command, Arguments arguments, unsigned step) {
  for (size_t i = 0; i < arguments.count; i++)
    if (arguments.items[i].steps & step) add_argument(command, &arguments.items[i]);
}
