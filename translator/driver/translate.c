/* The way of a source with directives: preprocess, translate, add the device code, compile. */
#include "translate.h"

#include "device.h"
#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

Preprocessed preprocess(const Job *job) {
  Job as_c = *job;
  Words command = {0};
  Preprocessed flat = {.path = temporary("flat.i")};
  WORDS_ADD(&command, "-E", "-dD", "-isystem",
            format("%s/include/kpar/compat", job->request->root));
  if (job->source.kind == INPUT_PREPROCESSED_C) {
    /* Once more, for the predefined macros. Its line markers would draw warnings. */
    as_c.source.language = "c";
    words_push(&command, "-w");
  }
  Words rest = source_command(&as_c, TO_PREPROCESSOR);
  words_extend(&command, rest.items, rest.count);
  WORDS_ADD(&command, "-o", flat.path);
  flat.status = run_host(job->request, command,
                         (Plumbing){.input = job->input, .diagnostics = &flat.diagnostics});
  if (!flat.status && !read_file(flat.path, &flat.text))
    fail("%s wrote no preprocessed text for %s", job->request->compiler.items[0], job->source.word);
  return flat;
}

static void keep(const Job *job, const char *suffix, Text text) {
  const char *folder = job->request->keep;
  if (!folder) return;
  make_folders(folder);
  write_file(format("%s/%s%s", folder, stem_of(job->source.word), suffix), text);
}

/* If the C itself is wrong, the host compiler's words for it are the ones that the user knows. */
static int report_failure(const Job *job, Text diagnostics) {
  Words command = source_command(job, TO_PREPROCESSOR);
  WORDS_ADD(&command, "-fsyntax-only", "-w");
  Text errors = {0};
  int status = run_host(job->request, command, (Plumbing){job->input, .diagnostics = &errors});
  show_diagnostics(status ? errors : diagnostics);
  return 1;
}

static Words translator_command(const Request *request, Host host) {
  Words command = {0};
  WORDS_ADD(&command, format("%s/libexec/kpar/kpar-translate", request->root),
            host.clang ? "--host=clang" : "--host=gcc");
  if (request->cuda || request->emit == EMIT_CUDA) words_push(&command, "--cuda");
  if (request->explain) words_push(&command, "--explain");
  if (switched_on(request->arguments, ROLE_OPENMP))
    words_push(&command, "--openmp");
  else if (switched_on(request->arguments, ROLE_OPENMP_SIMD))
    words_push(&command, "--openmp=simd");
  return command;
}

/* Compilers hold these warnings back for what a macro expands to, or at a comment. Preprocessed
 * text has neither, so they would fire on code that is clean without kpar. */
static void add_warning_options(Words *command, Host host) {
  if (host.clang)
    WORDS_ADD(command, "-Qunused-arguments", "-Wno-unknown-warning-option", "-Wno-gnu-line-marker",
              "-Wno-parentheses-equality", "-Wno-constant-logical-operand", "-Wno-self-assign",
              "-Wno-tautological-compare", "-Wno-unused-value", "-Wno-pass-failed");
  else
    WORDS_ADD(command, "-Wno-implicit-fallthrough", "-Wno-tautological-compare");
}

static int compile_generated(const Job *job, Host host, const char *path) {
  Words command = {0};
  /* Inner loops over views get a version for unit stride. */
  if (!host.clang && host.version >= 9) words_push(&command, "-fversion-loops-for-strides");
  add_options(&command, job->request->arguments, TO_GENERATED);
  if (!switched_on(job->request->arguments, ROLE_OPENMP)) words_push(&command, "-fopenmp");
  add_warning_options(&command, host);
  words_push(&command, path);
  add_output(&command, job);
  return run_host(job->request, command, (Plumbing){0});
}

static int print(Text text) {
  bool failed = (text.size && fwrite(text.data, text.size, 1, stdout) != 1) || fflush(stdout) != 0;
  stop_if_signalled();
  if (failed) fail("cannot print the generated source: %s", strerror(errno));
  return 0;
}

int translate(const Job *job, Preprocessed flat) {
  const Request *request = job->request;
  if (flat.status) return report_failure(job, flat.diagnostics);
  if (text_find(flat.text, "\n#define __cplusplus "))
    fail("%s has kpar directives, but is compiled as C++; use a C compiler", job->source.word);
  keep(job, ".flat.i", flat.text);

  /* Only for a name in .i does Clang record the first line marker's file, not the temporary one. */
  const char *host_path = temporary(format("%s.i", stem_of(job->source.word)));
  const char *device_path = temporary("device.cu");
  Host host = identify_host(flat.text);
  Words command = translator_command(request, host);
  WORDS_ADD(&command, format("--host-out=%s", host_path), format("--device-out=%s", device_path),
            flat.path, "--");
  add_options(&command, request->arguments, TO_TRANSLATOR);
  if (run(command, (Plumbing){.diagnostics = &flat.diagnostics}) != 0)
    return report_failure(job, flat.diagnostics);
  show_diagnostics(flat.diagnostics);

  Text host_text = {0}, device_text = {0};
  if (!read_file(host_path, &host_text)) fail("the translator wrote no %s", host_path);
  bool has_device_code = read_file(device_path, &device_text);
  keep(job, ".host.i", host_text);
  if (has_device_code) keep(job, ".cu", device_text);
  if (request->emit) return print(request->emit == EMIT_HOST ? host_text : device_text);

  if (has_device_code && job->output) {
    Text image = compile_device_code(job, device_text);
    keep(job, ".fatbin", image);
    append_image(&host_text, image);
    write_file(host_path, host_text);
  }
  return compile_generated(job, host, host_path);
}
