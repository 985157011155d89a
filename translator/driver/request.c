/* What kparcc was asked to do: its own options, the host compiler, and that one's arguments. */
#include "request.h"

#include "files.h"
#include "response.h"

#include <stdio.h>
#include <string.h>

void print_help(void) {
  fputs("Usage: kparcc [kpar options] [compiler] arguments of cc...\n"
        "\n"
        "Does what cc would do, and translates the C files that hold #pragma kpar.\n"
        "\n"
        "  --kpar-cuda[=sm_80,sm_90]  also generate device code; by default for any GPU\n"
        "  --kpar-cc=PROGRAM          the host compiler, GCC or Clang; by default cc\n"
        "  --kpar-emit=host|cuda      print the generated source and stop\n"
        "  --kpar-keep=DIR            keep the generated files\n"
        "  --kpar-explain             describe each kernel\n"
        "  --kpar-check               check view ranks and bounds\n"
        "  --kpar-nvcc-flag=FLAG      pass a flag to the device compiler\n"
        "  --kpar-verbose             print each command that kparcc runs\n"
        "  --kpar-version             print kpar's version\n"
        "  --kpar-help                print this text\n"
        "\n"
        "Environment: KPAR_FLAGS (more of these options), KPAR_CC (the host compiler),\n"
        "KPAR_NVCC (the device compiler).\n",
        stdout);
}

/* sm_90, sm_90a, sm_100f */
static bool is_architecture(const char *name) {
  if (!starts_with(name, "sm_")) return false;
  size_t digits = strspn(name + 3, "0123456789");
  const char *rest = name + 3 + digits;
  return (digits == 2 || digits == 3) && (!*rest || equal(rest, "a") || equal(rest, "f"));
}

static Words read_architectures(const char *list) {
  Words names = split_at(list, ',');
  for (size_t i = 0; i < names.count; i++) {
    if (!is_architecture(names.items[i]))
      fail("--kpar-cuda takes architectures such as sm_80,sm_90, not '%s'", names.items[i]);
    names.items[i] += strlen("sm_");
  }
  return names;
}

static Emit read_emit(const char *value) {
  if (equal(value, "host")) return EMIT_HOST;
  if (equal(value, "cuda")) return EMIT_CUDA;
  fail("--kpar-emit takes 'host' or 'cuda', not '%s'", value);
}

/* Null unless `word` is this option. */
static const char *value_of(const char *word, const char *option) {
  if (!starts_with(word, option)) return NULL;
  const char *rest = word + strlen(option);
  if (!*rest || equal(rest, "=")) fail("%s needs a value after '='", option);
  return *rest == '=' ? rest + 1 : NULL;
}

static bool read_switch(Request *request, const char *word) {
  const struct {
    const char *name;
    bool *flag;
  } switches[] = {
      {"--kpar-cuda", &request->cuda},   {"--kpar-explain", &request->explain},
      {"--kpar-check", &request->check}, {"--kpar-verbose", &request->verbose},
      {"--kpar-help", &request->help},   {"--kpar-version", &request->version},
  };
  for (size_t i = 0; i < COUNT(switches); i++)
    if (equal(word, switches[i].name)) return *switches[i].flag = true;
  return false;
}

static void read_option(Request *request, const char *word, const char **compiler) {
  const char *value;
  if (read_switch(request, word)) return;
  if ((value = value_of(word, "--kpar-cuda"))) {
    request->cuda = true;
    request->architectures = read_architectures(value);
  } else if ((value = value_of(word, "--kpar-cc"))) {
    *compiler = value;
  } else if ((value = value_of(word, "--kpar-emit"))) {
    request->emit = read_emit(value);
  } else if ((value = value_of(word, "--kpar-keep"))) {
    request->keep = value;
  } else if ((value = value_of(word, "--kpar-nvcc-flag"))) {
    words_push(&request->nvcc_flags, value);
  } else {
    fail("unknown option '%s'; --kpar-help lists kpar's options", word);
  }
}

/* Shared libraries are often executable, and on some file systems every file is. */
static bool names_program(const char *word) {
  return word[0] != '-' && !has_input_suffix(word) && find_program(word);
}

Request read_request(Words words) {
  Request request = {0};
  const char *compiler = environment("KPAR_CC");
  const char *flags = environment("KPAR_FLAGS");
  Words preset = split_quoted(flags ? flags : "");
  for (size_t i = 0; i < preset.count; i++) {
    if (!starts_with(preset.items[i], "--kpar-"))
      fail("KPAR_FLAGS may hold only --kpar- options, not '%s'", preset.items[i]);
    read_option(&request, preset.items[i], &compiler);
  }

  Words rest = {0};
  words = expand_response_files(words);
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.items[i];
    if (starts_with(word, "--kpar-")) {
      read_option(&request, word, &compiler);
    } else if (!rest.count && names_program(word)) {
      words_push(&request.compiler, word);
    } else {
      words_push(&rest, word);
      if (takes_next_word(word) && i + 1 < words.count) words_push(&rest, words.items[++i]);
    }
  }
  if (!request.compiler.count) words_push(&request.compiler, compiler ? compiler : "cc");
  request.arguments = classify(rest);
  return request;
}
