/* The way of a source with directives: preprocess, translate, add the device code, compile. */
#include "translate.h"

#include "coverage.h"
#include "detect.h"
#include "device.h"
#include "files.h"
#include "image.h"
#include "temporary.h"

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

/* Has the host compiler read the user's own source, for its messages alone. */
static int check_source(const Job *job, const char *warning_option, Text *diagnostics) {
  Words command = source_command(job, TO_PREPROCESSOR);
  WORDS_ADD(&command, "-fsyntax-only", warning_option);
  return run_host(job->request, command, (Plumbing){job->input, .diagnostics = diagnostics});
}

/* If the C itself is wrong, the host compiler's words for it are the ones that the user knows. */
static int report_failure(const Job *job, Text diagnostics) {
  Text errors = {0};
  show_diagnostics(!job->imports.count && check_source(job, "-w", &errors) ? errors : diagnostics);
  return 1;
}

static Words translator_command(const Request *request, Host host) {
  Words command = {0};
  WORDS_ADD(&command, format("%s/libexec/kpar/kpar-translate", request->root),
            host.clang ? "--host=clang" : "--host=gcc");
  if (request->cuda || request->emit == EMIT_CUDA) words_push(&command, "--cuda");
  if (request->explain) words_push(&command, "--explain");
  if (request->openmp) words_push(&command, "--adopt-openmp");
  if (request->openacc) words_push(&command, "--adopt-openacc");
  if (request->dump) words_push(&command, format("--dump=%s", request->dump));
  if (request->verify) words_push(&command, "--verify");
  if (switched_on(request->arguments, ROLE_OPENMP))
    words_push(&command, "--openmp");
  else if (switched_on(request->arguments, ROLE_OPENMP_SIMD))
    words_push(&command, "--openmp=simd");
  return command;
}

/* Compilers hold some warnings back in what a macro expands to, or after a comment, and
 * preprocessed text has neither. Clang warns while it parses, so it can be shown the source
 * instead. GCC finds much only as it makes code, but it marks what came from system macros, and two
 * warnings remain. */
static bool warns_from_source(const Job *job, Host host) {
  return host.clang && !job->request->emit && !job->imports.count;
}

static void add_warning_options(Words *command, Host host) {
  if (host.clang)
    words_push(command, "-w");
  else
    WORDS_ADD(command, "-Wno-implicit-fallthrough", "-Wno-tautological-compare");
}

/* They come first, so that the user's own override them. */
static void add_speed_options(Words *command, Host host) {
  if (host.clang) return;
  /* Inner loops over views get a version for unit stride. */
  if (host.version >= 9) words_push(command, "-fversion-loops-for-strides");
  /* A short loop that straddles two cache lines can take half as long again. */
  words_push(command, "-falign-loops=64");
  /* A tile's rows become inline copies, which would move 16 bytes at a time. */
  if (host.version >= 12 && host.avx2) WORDS_ADD(command, "-mmove-max=256", "-mstore-max=256");
}

static int compile_generated(const Job *job, Host host, const char *path, Text *diagnostics) {
  Words command = {0};
  /* A `target` that stays runs on the host, where kpar keeps the data. */
  if (job->request->openmp && !host.clang) words_push(&command, "-foffload=disable");
  add_speed_options(&command, host);
  add_options(&command, job->request->arguments, TO_GENERATED);
  add_openmp(&command, job->request->arguments);
  add_warning_options(&command, host);
  words_push(&command, path);
  add_output(&command, job);
  int status = run_host(job->request, command, (Plumbing){.diagnostics = diagnostics});
  if (!status && !host.clang) reveal_kernels_to_gcov(job);
  return status;
}

static int print(Text text) {
  bool failed =
      (text.length && fwrite(text.data, text.length, 1, stdout) != 1) || fflush(stdout) != 0;
  stop_if_signalled();
  if (failed) fail("cannot print the generated source: %s", strerror(errno));
  return 0;
}

static void check_host_compiler(const Job *job, Text flat, Host host) {
  if (text_find(flat, "\n#define __cplusplus "))
    fail("%s has kpar directives, but is compiled as C++; use a C compiler", job->source.word);
  if (!host.version || text_find(flat, "\n#define __NVCC__ "))
    fail("%s has kpar directives, so the host compiler must be GCC or Clang; name one with "
         "--kpar-cc, and ask for GPU code with --kpar-cuda",
         job->source.word);
}

/* The translator writes only those that it has something for. */
typedef struct {
  const char *host, *device;
  const char *calls; /* empty; it says that a loop calls a function of another file */
} Outputs;

static int run_translator(const Job *job, Preprocessed flat, Host host, Outputs outputs,
                          Text *diagnostics) {
  Words command = translator_command(job->request, host);
  for (size_t i = 0; i < job->imports.count; i++)
    words_push(&command, format("--import=%s", job->imports.items[i]));
  WORDS_ADD(&command, format("--host-out=%s", outputs.host),
            format("--device-out=%s", outputs.device), format("--calls-out=%s", outputs.calls),
            flat.path, "--");
  Words options = effective_options(job->request);
  words_extend(&command, options.items, options.count);
  return run(command, (Plumbing){.diagnostics = diagnostics});
}

static int emit(const Job *job, Text host_text, Text device_text) {
  if (job->request->emit == EMIT_HOST) return print(host_text);
  if (!device_text.length) report("note", "%s has no code for a GPU", job->source.word);
  return print(device_text);
}

static Text joined(Text first, Text second) {
  text_append(&first, second.data, second.length);
  return first;
}

/* A link has such an object already. */
static int compile_as_it_stands(const Job *job) {
  return job->imports.count ? 0 : compile_plain(job);
}

/* OpenMP and OpenACC that kpar fails on still build, since their own compiler knows them. */
static int fall_back(const Job *job, Text diagnostics) {
  int status = compile_as_it_stands(job);
  if (status) return status;
  report("warning", "kpar failed on %s, so loops of it stay on the host; --kpar-explain says why",
         job->source.word);
  if (job->request->explain) show_diagnostics(diagnostics);
  return 0;
}

static int compile_translated(const Job *job, Preprocessed flat, Host host, const char *path) {
  Text diagnostics = {0};
  if (warns_from_source(job, host) && check_source(job, "-Wno-unknown-pragmas", NULL)) return 1;
  if (has_directive(flat.text)) return compile_generated(job, host, path, NULL);
  if (compile_generated(job, host, path, &diagnostics)) return fall_back(job, diagnostics);
  show_diagnostics(diagnostics);
  return 0;
}

/* The runtime then starts as under KPAR_CHECK=1. */
static void ask_for_checks(Text *host_text) {
  text_add(host_text, "\n# 1 \"<kpar>\" 3\n"
                      "extern const char kpar_built_to_check;\n"
                      "__attribute__((__weak__, __visibility__(\"default\"))) "
                      "const char kpar_built_to_check = 1;\n");
}

/* Bear lists the host compiler's runs, but neither preprocessing nor that of a temporary file. */
static void show_source_to_bear(const Job *job) {
  if (!environment("INTERCEPT_REPORT_DESTINATION") || job->imports.count) return;
  Text ignored = {0};
  check_source(job, "-Wno-unknown-pragmas", &ignored);
}

int translate(const Job *job, Preprocessed flat, bool *calls_out) {
  if (flat.status) return report_failure(job, flat.diagnostics);
  Host host = identify_host(flat.text);
  check_host_compiler(job, flat.text, host);
  keep(job, ".flat.i", flat.text);

  /* Only for a name in .i does Clang record the first line marker's file, not the temporary one. */
  Outputs outputs = {temporary(format("%s.i", stem_of(job->source.word))), temporary("device.cu"),
                     temporary("calls")};
  Text diagnostics = {0}, host_text = {0}, device_text = {0};
  bool failed = run_translator(job, flat, host, outputs, &diagnostics) != 0;
  if (failed && !has_directive(flat.text) && !job->request->emit)
    return fall_back(job, diagnostics);
  if (failed) return report_failure(job, joined(flat.diagnostics, diagnostics));
  *calls_out = is_regular_file(outputs.calls);
  bool is_translated = read_file(outputs.host, &host_text);
  show_diagnostics(is_translated && !warns_from_source(job, host)
                       ? joined(flat.diagnostics, diagnostics)
                       : diagnostics);
  if (!is_translated)
    return job->request->emit ? emit(job, flat.text, device_text) : compile_as_it_stands(job);

  if (job->request->check) ask_for_checks(&host_text);
  bool has_device_code = read_file(outputs.device, &device_text);
  keep(job, ".host.i", host_text);
  if (has_device_code) keep(job, ".cu", device_text);
  if (job->request->emit) return emit(job, host_text, device_text);

  if (has_device_code && job->output) {
    Text image = compile_device_code(job, device_text);
    keep(job, ".fatbin", image);
    append_image(&host_text, image);
  }
  write_file(outputs.host, host_text);
  show_source_to_bear(job);
  return compile_translated(job, flat, host, outputs.host);
}
