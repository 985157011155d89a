/* Compiles generated CUDA with nvcc. */
#include "device.h"

#include "files.h"
#include "temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *find_nvcc(void) {
  const char *chosen = environment("KPAR_NVCC");
  const char *home = environment("CUDA_HOME");
  if (chosen && !find_program(chosen))
    fail("KPAR_NVCC is '%s', which is no program; set it to the path of nvcc, or unset it", chosen);
  if (chosen) return chosen;
  const char *found = find_program("nvcc");
  if (!found && home) found = find_program(format("%s/bin/nvcc", home));
  if (!found) found = find_program("/usr/local/cuda/bin/nvcc");
  if (!found)
    fail(
        "--kpar-cuda needs the CUDA toolkit, but nvcc is not on PATH, in $CUDA_HOME/bin or in "
        "/usr/local/cuda/bin; name it with KPAR_NVCC, or leave out --kpar-cuda to run on the host");
  return found;
}

static long architecture_number(const char *name) { return strtol(name, NULL, 10); }

/* Machine code for each, and PTX of the newest for the GPUs that come after it. */
static void add_listed_architectures(Words *command, Words names) {
  const char *newest = names.items[0];
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    WORDS_ADD(command, "-gencode", format("arch=compute_%s,code=sm_%s", name, name));
    if (architecture_number(name) > architecture_number(newest)) newest = name;
  }
  WORDS_ADD(command, "-gencode", format("arch=compute_%s,code=compute_%s", newest, newest));
}

/* The architectures that both kpar and this nvcc support, without "sm_". None if it does not say.
 */
static Words supported_architectures(const char *nvcc) {
  Words query = {0}, supported = {0};
  WORDS_ADD(&query, nvcc, "--list-gpu-arch");
  const char *path = temporary("architectures");
  Text list = {0}, ignored = {0};
  if (run(query, (Plumbing){.output = path, .diagnostics = &ignored}) == 0) read_file(path, &list);
  Words lines = split_at(list.data, '\n');
  for (size_t i = 0; i < lines.count; i++) {
    const char *name =
        starts_with(lines.items[i], "compute_") ? lines.items[i] + strlen("compute_") : "";
    if (architecture_number(name) >= OLDEST_ARCHITECTURE) words_push(&supported, name);
  }
  return supported;
}

static bool includes(Words architectures, long number) {
  for (size_t i = 0; i < architectures.count; i++)
    if (architecture_number(architectures.items[i]) == number) return true;
  return false;
}

/* PTX for the oldest GPU of the toolkit, which the driver compiles for any GPU. The first of each
 * family also gets machine code, made from that PTX, which serves the whole family: it spares them
 * the wait, and a driver that is older than the toolkit accepts nothing else. */
static void add_any_architecture(Words *command, const char *nvcc) {
  static const long common[] = {70, 75, 80, 90, 100, 120};
  Words supported = supported_architectures(nvcc);
  if (!supported.count) return; /* the compiler's own default */
  long oldest = OLDEST_ARCHITECTURE;
  while (!includes(supported, oldest)) oldest++;

  const char *codes = format("compute_%ld", oldest);
  for (size_t i = 0; i < COUNT(common); i++)
    if (includes(supported, common[i])) codes = format("%s,sm_%ld", codes, common[i]);
  WORDS_ADD(command, "-gencode", format("arch=compute_%ld,code=[%s]", oldest, codes));
}

/* Never --use_fast_math: unlike the host's -ffast-math, it gives NaN for powf(-2, 3). */
static void add_code_options(Words *command, Arguments arguments, Text source) {
  const Argument *debug = last_with(arguments, ROLE_DEBUG);
  if (debug && !ends_with(debug->word, "0")) words_push(command, "-lineinfo");
  if (text_find(source, "\n// kpar: no contraction\n")) words_push(command, "-fmad=false");
  if (text_find(source, "\n// kpar: flush to zero\n"))
    WORDS_ADD(command, "-ftz=true", "-prec-div=false", "-prec-sqrt=false");
}

/* nvcc copies the name in a #line into PTX without its escapes, and ptxas then cannot read it. */
static void simplify_file_names(Text source) {
  for (char *at = source.data; (at = strstr(at, "\n#line "));)
    for (at++; *at && *at != '\n'; at++)
      if (at[0] == '\\' && strchr("\"\\n", at[1])) at[0] = at[1] = '_';
}

/* nvcc puts its input's real path into symbols and line tables, and a temporary one would make
 * every build differ. So the input is an empty file of a fixed name, which includes the source. */
static void add_source(Words *command, const char *path, Text source) {
  Text renamed = {0};
  text_add(&renamed, "#line 1 \"kpar-device.cu\"\n");
  text_append(&renamed, source.data, source.length);
  simplify_file_names(renamed);
  write_file(path, renamed);
  WORDS_ADD(command, "-include", path, "-x", "cu", "/dev/null");
}

/* By their own path if nvcc can take it, since line tables record it. */
static const char *headers_for_nvcc(const Request *request) {
  if (is_plain_path(request->headers)) return request->headers;
  const char *link = temporary("include");
  if (symlink(request->headers, link) != 0) fail("cannot make %s: %s", link, strerror(errno));
  return link;
}

/* The host's C++ compiler. nvcc has it preprocess device code, and takes gcc unless it is told
 * otherwise; but that may lack C++, or be newer than the toolkit. */

static bool can_preprocess(const char *nvcc, const char *compiler) {
  Words command = {0};
  Text ignored = {0};
  WORDS_ADD(&command, nvcc, "-E", "-x", "cu", "/dev/null", "-o", temporary("empty.ii"));
  if (compiler) WORDS_ADD(&command, "-ccbin", compiler);
  return run(command, (Plumbing){.diagnostics = &ignored}) == 0;
}

static bool names_cxx_compiler(Words flags) {
  for (size_t i = 0; i < flags.count; i++)
    if (starts_with(flags.items[i], "-ccbin") || starts_with(flags.items[i], "--compiler-bindir"))
      return true;
  return environment("NVCC_CCBIN");
}

/* Null if nvcc's own choice is not at fault. If there is no better one, adds a note. */
static const char *other_cxx_compiler(const char *nvcc, Words flags, Text *diagnostics) {
  enum { NEWEST = 30, OLDEST = 7 };
  static const char *const names[] = {"g++", "clang++"};
  if (names_cxx_compiler(flags) || can_preprocess(nvcc, NULL)) return NULL;
  for (size_t i = 0; i < COUNT(names); i++)
    for (int version = NEWEST; version >= OLDEST; version--) {
      const char *found =
          find_program(version == NEWEST ? names[i] : format("%s-%d", names[i], version));
      if (found && can_preprocess(nvcc, found)) return found;
    }
  text_add(diagnostics, "kparcc: note: nvcc needs a g++ or clang++ of a version that it supports; "
                        "install one, or name it with --kpar-nvcc-flag=-ccbin=PROGRAM\n");
  return NULL;
}

static int run_nvcc(Words command, Words flags) {
  Text diagnostics = {0};
  int status = run(command, (Plumbing){.diagnostics = &diagnostics});
  const char *other = status ? other_cxx_compiler(command.items[0], flags, &diagnostics) : NULL;
  if (!other) {
    show_diagnostics(diagnostics);
    return status;
  }
  WORDS_ADD(&command, "-ccbin", other);
  return run(command, (Plumbing){0});
}

static _Noreturn void explain_failure(const Job *job, const char *nvcc) {
  Words wanted = job->request->architectures, supported = supported_architectures(nvcc);
  Text list = {0};
  for (size_t i = 0; i < supported.count; i++) text_add(&list, " sm_%s", supported.items[i]);
  for (size_t i = 0; i < wanted.count; i++)
    if (supported.count && !includes(supported, architecture_number(wanted.items[i])))
      fail("%s does not know sm_%s; use another toolkit, or one of:%s", nvcc, wanted.items[i],
           list.data);
  fail("%s could not compile the device code of %s; --kpar-emit=cuda prints it, and "
       "--kpar-nvcc-flag=FLAG passes nvcc an option",
       nvcc, job->source.word);
}

Text compile_device_code(const Job *job, Text source) {
  const Request *request = job->request;
  const char *nvcc = find_nvcc();
  const char *folder = temporary("");
  const char *output = format("%sdevice.fatbin", folder);
  setenv("TMPDIR", folder, 1); /* so that nvcc's own files go too, however it ends */

  Words command = {0};
  /* nvcc includes <utility>, and the Bessel functions and the like of <cmath>. Kernels use none,
   * and they take a quarter of a small file's time. */
  WORDS_ADD(&command, nvcc, "-fatbin", "-std=c++17", "-D_GLIBCXX_BITS_SPECFUN_H",
            "-D_GLIBCXX_UTILITY", "-w", "-Wno-deprecated-gpu-targets",
            format("-I%s", headers_for_nvcc(request)));
  if (starts_with(source.data, "// kpar: relocatable")) words_push(&command, "-rdc=true");
  if (request->architectures.count)
    add_listed_architectures(&command, request->architectures);
  else
    add_any_architecture(&command, nvcc);
  add_code_options(&command, request->arguments, source);
  words_extend(&command, request->nvcc_flags.items, request->nvcc_flags.count);
  add_source(&command, format("%sdevice.cu", folder), source);
  WORDS_ADD(&command, "-o", output);

  Text image = {0};
  if (run_nvcc(command, request->nvcc_flags) || !read_file(output, &image))
    explain_failure(job, nvcc);
  return image;
}
