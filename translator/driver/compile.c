/* Compiles one source: as it stands if it has no directive, else through the translator. */
#include "compile.h"

#include "detect.h"
#include "files.h"
#include "temporary.h"
#include "translate.h"
#include "trial.h"
#include "whole_program.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A stream can be read only once, and several steps may need it. */
static void save_stream(Job *job) {
  const char *path = job->source.word;
  if (!equal(path, "-") && !is_pipe(path)) return;
  int descriptor = equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  Text text = {0};
  bool whole = descriptor >= 0 && read_descriptor(descriptor, &text);
  stop_if_signalled();
  if (!whole) fail("cannot read %s: %s", path, strerror(errno));
  if (!job->source.language) job->source.language = "c";
  job->input = temporary("input");
  write_file(job->input, text);
}

static int accept_trial(const Trial *trial) {
  show_diagnostics(trial->diagnostics);
  return trial->status;
}

/* Whether the text has these directives, and their flag is given. */
static bool adopts(const Job *job, Text flat, bool flag, const char *word, const char *language) {
  if (!has_user_pragma(flat, word)) return false;
  if (!flag && job->request->explain)
    report("note", "%s has %s directives; --kpar-open%s makes kernels of their loops",
           job->source.word, language, equal(word, "omp") ? "mp" : word);
  return flag;
}

static bool needs_translation(const Job *job, Text flat) {
  bool has_openmp = adopts(job, flat, job->request->openmp, "omp", "OpenMP");
  bool has_openacc = adopts(job, flat, job->request->openacc, "acc", "OpenACC");
  return has_directive(flat) ||
         ((has_openmp || has_openacc) && !text_find(flat, "\n#define __cplusplus "));
}

static int compile_c(const Job *job) {
  const Request *request = job->request;
  bool reads_others =
      request->openmp || request->openacc || request->whole_program || request->explain;
  bool calls_out = false;
  Text source = {0};
  if (request->emit) return translate(job, preprocess(job), &calls_out);
  if (!read_file(job->input ? job->input : job->source.word, &source)) return compile_plain(job);
  if (job->source.kind == INPUT_PREPROCESSED_C && !has_directive(source) && !reads_others)
    return compile_plain(job);

  Trial trial = reads_others ? (Trial){0} : try_plain(job, source);
  if (trial.stands) return accept_trial(&trial);
  Preprocessed flat = preprocess(job);
  int status;
  if (flat.status || needs_translation(job, flat.text)) {
    status = translate(job, flat, &calls_out);
    if (status) remove_unfinished(); /* the trial's, which ignored the directives */
  } else {
    status = trial.made ? accept_trial(&trial) : compile_plain(job);
  }
  if (!status) keep_source(job, flat.text, calls_out);
  return status;
}

/* The compiler would refuse this, but no step shows it both names. */
static void check_output_is_not_source(const Job *job) {
  const char *path = last_value(job->request->arguments, ROLE_OUTPUT, NULL);
  struct stat source, output;
  if (path && stat(job->source.word, &source) == 0 && S_ISREG(source.st_mode) &&
      stat(path, &output) == 0 && source.st_dev == output.st_dev && source.st_ino == output.st_ino)
    fail("input file '%s' is the same as output file", job->source.word);
}

int compile(Job job) {
  check_output_is_not_source(&job);
  if (!is_c_source(&job.source)) return job.request->emit ? 0 : compile_plain(&job);
  save_stream(&job);
  int status = compile_c(&job);
  set_unfinished(NULL);
  return status;
}
