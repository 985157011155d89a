/* Feeds seeded random input to the parts of kparcc that read what users and compilers give it.
 * Usage: fuzz SEED ROUNDS KPARCC FILE... The files are objects and archives to damage. */
#include "../../../translator/driver/classify.h"
#include "../../../translator/driver/detect.h"
#include "../../../translator/driver/files.h"
#include "../../../translator/driver/process.h"
#include "../../../translator/driver/response.h"
#include "../../../translator/driver/rule.h"
#include "../../../translator/driver/symbols.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No piece has a slash, so whatever kparcc writes stays in the working folder. */
static const char argument_pieces[] =
    "-o|-x|c|none|c-header|-c|-S|-E|-MD|-MMD|-MF|-MT|-D|-I|-include|-l|-L|-Wl,|-Xlinker|-static|-r|"
    "--param|--sysroot|--output|-std|=|-|--|a.c|b.i|c.o|d.S|e.h|@|@a.c|,| |'|\"|\\|\n|\xff|kpar|"
    "-fopenmp|-O|-g|-fsyntax-only|--coverage|--kpar-cuda|--kpar-emit=host|--kpar-|-kpar|sm_90|-"
    "arch=";
static const char source_pieces[] =
    "#|pragma|#pragma | |\t|\n|\r|kpar|kp|ar|\\|_Pragma|(|\"|##|x|?\?/|: |$$|#include";

static size_t below(size_t limit) { return (size_t)random() % limit; }

static Text random_text(Words pieces, size_t most) {
  Text text = {0};
  text_append(&text, "", 0);
  for (size_t n = below(8) ? 1 + below(most) : 0; n; n--) {
    const char *piece = pieces.items[below(pieces.count)];
    text_append(&text, piece, strlen(piece));
  }
  return text;
}

static Words random_words(Words pieces) {
  Words words = {0};
  for (size_t n = below(8); n; n--) words_push(&words, random_text(pieces, 1 + !below(3)).data);
  return words;
}

static void assert_same(Words a, Words b) {
  assert(a.count == b.count);
  for (size_t i = 0; i < a.count; i++) assert(equal(a.items[i], b.items[i]));
}

static void no_word_is_lost(Words words) {
  Arguments arguments = classify(words);
  Words rebuilt = {0};
  for (size_t i = 0; i < arguments.count; i++) {
    const Argument *argument = &arguments.items[i];
    add_argument(&rebuilt, argument);
    assert(argument->role == ROLE_INPUT ? !argument->steps : argument->value != NULL);
    assert(!argument->next || takes_next_word(argument->word));
  }
  assert_same(words, rebuilt);
  assert_same(words, split_quoted(join_quoted(words.items, words.count).data));
}

/* Returns whether the text had a directive. */
static bool no_directive_is_missed(Text text) {
  bool suspected = may_have_directive(clues_in(text)), found = has_directive(text);
  assert(suspected || !found);
  return found;
}

static void rule_survives_rewriting(Text text) {
  first_included(text);
  write_file("rule", text);
  Rule rule = read_rule("rule");
  if (!rule.paths.count) return;
  write_user_rule("rule", rule, true);
  assert(equal(rule.targets, read_rule("rule").targets));
}

static void survives_damage(const char *path) {
  static Text bytes;
  bool readable = read_file(path, &bytes);
  assert(readable && runtime_use(path) != USE_NONE);
  for (size_t n = below(40); n; n--)
    bytes.data[below(bytes.length)] = (char)(below(2) ? 255 : below(256));
  if (!below(4)) bytes.length = below(bytes.length);
  write_file("damaged", bytes);
  runtime_use("damaged");
}

/* With a compiler that succeeds and writes nothing. The sanitizers exit with other statuses. */
static void driver_ends_in_order(const char *kparcc, Words words) {
  Words command = {0};
  WORDS_ADD(&command, kparcc, "true");
  words_extend(&command, words.items, words.count);
  Text diagnostics = {0};
  if (run(command, (Plumbing){.input = "a.c", .diagnostics = &diagnostics}) > 1)
    fail("%s\n%s", join_quoted(command.items, command.count).data, diagnostics.data);
}

int main(int argc, char **argv) {
  assert(argc > 4);
  srandom((unsigned)strtoul(argv[1], NULL, 10));
  Words arguments = split_at(argument_pieces, '|'), sources = split_at(source_pieces, '|');
  long directives = 0;
  for (long round = strtol(argv[2], NULL, 10); round; round--) {
    no_word_is_lost(random_words(arguments));
    directives += no_directive_is_missed(random_text(sources, 12));
    if (round % 10 == 0) rule_survives_rewriting(random_text(sources, 12));
    if (round % 20 == 0) survives_damage(argv[4 + below((size_t)argc - 4)]);
    if (round % 100 == 0) driver_ends_in_order(argv[3], random_words(arguments));
  }
  assert(directives > 0);
  puts("ok");
}
