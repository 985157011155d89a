/* Compiles generated CUDA with nvcc, and turns the fat binary into C. */
#include "device.h"

#include "files.h"

#include <stdlib.h>

/* The device headers need independent thread scheduling. */
enum { OLDEST_ARCHITECTURE = 70 };

static const char *find_nvcc(void) {
  const char *chosen = environment("KPAR_NVCC");
  const char *home = environment("CUDA_HOME");
  if (chosen) return chosen;
  const char *found = find_program("nvcc");
  if (!found && home) found = find_program(format("%s/bin/nvcc", home));
  if (!found) found = find_program("/usr/local/cuda/bin/nvcc");
  if (!found)
    fail("--kpar-cuda needs the CUDA toolkit, but nvcc is not on PATH, in $CUDA_HOME/bin or in "
         "/usr/local/cuda/bin; install it, or name it with KPAR_NVCC");
  return found;
}

/* Machine code for each, and PTX of the newest for the GPUs that come after it. */
static void add_listed_architectures(Words *command, Words names) {
  const char *newest = names.items[0];
  for (size_t i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    WORDS_ADD(command, "-gencode", format("arch=compute_%s,code=sm_%s", name, name));
    if (strtol(name, NULL, 10) > strtol(newest, NULL, 10)) newest = name;
  }
  WORDS_ADD(command, "-gencode", format("arch=compute_%s,code=compute_%s", newest, newest));
}

/* PTX for the oldest GPU of the toolkit, which the driver compiles for any GPU. The common ones
 * also get machine code, made from that PTX: it spares them the wait, and a driver that is older
 * than the toolkit accepts nothing else. */
static void add_any_architecture(Words *command, const char *nvcc) {
  static const char *const common[] = {"80", "90"};
  Words query = {0};
  WORDS_ADD(&query, nvcc, "--list-gpu-arch");
  const char *path = temporary("architectures");
  Text known = {0}, ignored = {0};
  if (run(query, (Plumbing){.output = path, .diagnostics = &ignored}) == 0) read_file(path, &known);
  int oldest = OLDEST_ARCHITECTURE;
  while (oldest < 100 && !text_find(known, format("compute_%d\n", oldest))) oldest++;
  if (oldest == 100) return; /* the compiler's own default */

  const char *codes = format("compute_%d", oldest);
  for (size_t i = 0; i < COUNT(common); i++)
    if (text_find(known, format("compute_%s\n", common[i])))
      codes = format("%s,sm_%s", codes, common[i]);
  WORDS_ADD(command, "-gencode", format("arch=compute_%d,code=[%s]", oldest, codes));
}

static void add_code_options(Words *command, Arguments arguments) {
  const Argument *debug = last_with(arguments, ROLE_DEBUG);
  const Argument *level = last_with(arguments, ROLE_OPTIMIZE);
  const Argument *contract = last_with(arguments, ROLE_CONTRACT);
  if (debug && !ends_with(debug->word, "0")) words_push(command, "-lineinfo");
  if (last_with(arguments, ROLE_FAST_MATH) ? switched_on(arguments, ROLE_FAST_MATH)
                                           : level && equal(level->value, "fast"))
    words_push(command, "--use_fast_math");
  if (contract && equal(contract->value, "off")) words_push(command, "-fmad=false");
}

/* nvcc puts its input's real path into symbols and line tables, and a temporary one would make
 * every build differ. So the input is an empty file of a fixed name, which includes the source. */
static void add_source(Words *command, const char *path, Text source) {
  Text renamed = {0};
  text_add(&renamed, "#line 1 \"kpar-device.cu\"\n");
  text_append(&renamed, source.data, source.size);
  write_file(path, renamed);
  WORDS_ADD(command, "-include", path, "-x", "cu", "/dev/null");
}

Text compile_device_code(const Job *job, Text source) {
  const Request *request = job->request;
  const char *nvcc = find_nvcc();
  const char *folder = temporary("");
  const char *output = format("%sdevice.fatbin", folder);
  setenv("TMPDIR", folder, 1); /* so that nvcc's own files go too, however it ends */

  Words command = {0};
  WORDS_ADD(&command, nvcc, "-fatbin", "-std=c++17", "-w", "-Wno-deprecated-gpu-targets",
            format("-I%s/libexec/kpar/include", request->root));
  if (starts_with(source.data, "// kpar: relocatable")) words_push(&command, "-rdc=true");
  if (request->architectures.count)
    add_listed_architectures(&command, request->architectures);
  else
    add_any_architecture(&command, nvcc);
  add_code_options(&command, request->arguments);
  words_extend(&command, request->nvcc_flags.items, request->nvcc_flags.count);
  add_source(&command, format("%sdevice.cu", folder), source);
  WORDS_ADD(&command, "-o", output);

  Text image = {0};
  if (run(command, (Plumbing){0}) != 0 || !read_file(output, &image))
    fail("%s could not compile the device code of %s; --kpar-emit=cuda prints it", nvcc,
         job->source.word);
  return image;
}

/* As a string, which compilers read many times faster than a list of numbers. */
void append_image(Text *host_text, Text image) {
  text_add(host_text, "\n# 1 \"<kpar>\" 3\n"
                      "__extension__ static const char kpar_image_bytes[] "
                      "__attribute__((__aligned__(16))) =\n\"");
  for (size_t i = 0; i < image.size; i++) {
    unsigned char byte = (unsigned char)image.data[i];
    char octal[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                    (char)('0' + (byte & 7))};
    text_append(host_text, octal, sizeof octal);
    if (i % 256 == 255) text_add(host_text, "\"\n\"");
  }
  text_add(host_text, "\";\nstatic const struct kpar_image kpar_image = "
                      "{kpar_image_bytes, sizeof kpar_image_bytes - 1};\n");
}
