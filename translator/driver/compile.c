/* Compiles one source: as it stands if it has no directive, else through the translator. */
#include "compile.h"

#include "detect.h"
#include "files.h"
#include "temporary.h"
#include "translate.h"
#include "trial.h"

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

static int compile_plain(const Job *job) {
  return run_host(job->request, plain_command(job), (Plumbing){.input = job->input});
}

static int accept_trial(const Trial *trial) {
  show_diagnostics(trial->diagnostics);
  return trial->status;
}

static int compile_c(const Job *job) {
  Text source = {0};
  if (job->request->emit) return translate(job, preprocess(job));
  if (!read_file(job->input ? job->input : job->source.word, &source)) return compile_plain(job);
  if (job->source.kind == INPUT_PREPROCESSED_C && !has_directive(source)) return compile_plain(job);

  Trial trial = try_plain(job, source);
  if (trial.stands) return accept_trial(&trial);
  Preprocessed flat = preprocess(job);
  if (flat.status || has_directive(flat.text)) {
    int status = translate(job, flat);
    if (status) remove_unfinished(); /* the trial's, which ignored the directives */
    return status;
  }
  return trial.made ? accept_trial(&trial) : compile_plain(job);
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
