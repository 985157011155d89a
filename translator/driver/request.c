/* What kparcc was asked to do: its own options, the host compiler, and that one's arguments. */
#include "request.h"

#include "classify.h"
#include "files.h"
#include "options.h"
#include "response.h"

/* Shared libraries are often executable, and on some file systems every file is. */
static bool names_program(const char *word) {
  return word[0] != '-' && !has_input_suffix(word) && find_program(word);
}

static void read_environment(Request *request) {
  request->cc = environment("KPAR_CC");
  const char *verify = environment("KPAR_VERIFY");
  request->verify = verify && equal(verify, "1");
  const char *flags = environment("KPAR_FLAGS");
  Words words = split_quoted(flags ? flags : "");
  for (size_t i = 0; i < words.count; i++) {
    if (!is_own_option(words.items[i]))
      fail("KPAR_FLAGS may hold only --kpar- options, not '%s'", words.items[i]);
    read_own_option(request, words.items[i], words.items[i + 1]);
  }
}

static const char *chosen_compiler(const Request *request) {
  const char *name = request->cc ? request->cc : "cc";
  if (!request->help && !request->version && !find_program(name))
    fail("cannot find the host compiler '%s'; install GCC or Clang, or name one program with "
         "--kpar-cc or KPAR_CC",
         name);
  return name;
}

Request read_request(Words words) {
  Request request = {0};
  read_environment(&request);
  Words rest = {0};
  words = expand_response_files(words);
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    if (is_own_option(word)) {
      read_own_option(&request, word, words.items[i + 1]);
    } else if (!rest.count && names_program(word)) {
      words_push(&request.compiler, word);
    } else {
      words_push(&rest, word);
      if (takes_next_word(word) && i + 1 < words.count) words_push(&rest, words.items[++i]);
    }
  }
  if (!request.compiler.count) words_push(&request.compiler, chosen_compiler(&request));
  request.arguments = classify(rest);
  if (request.openmp && !switched_on(request.arguments, ROLE_OPENMP)) {
    Words with_openmp = {0};
    words_push(&with_openmp, "-fopenmp");
    words_extend(&with_openmp, rest.items, rest.count);
    request.arguments = classify(with_openmp);
    request.openmp = switched_on(request.arguments, ROLE_OPENMP); /* unless -fno-openmp says no */
  }
  return request;
}
