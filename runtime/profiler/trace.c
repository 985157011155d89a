/* Writes the profile as a Chrome trace, in the JSON form that Perfetto opens. */
#include "profiler/trace.h"

#include "core/backend.h"
#include "core/settings.h"
#include "support/error.h"
#include "support/quote.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
  FLUSH_BYTES = 1 << 16,
  THREAD_IDS = 1 << 22 /* Linux has none from here up */
};

/* Not a FILE, whose buffer the child of a fork would write a second time. */
static int file = -1;
static struct kpar_text pending;
static struct kpar_text file_name;
static int process;

/* No thread has this id. Perfetto would take 0 for the main thread, and drop what overlaps. */
static int gpu_track(void) { return THREAD_IDS + process; }

static void name_track(const char *kind, int track, const char *name) {
  kpar_text_print(&pending,
                  "{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":", kind,
                  process, track);
  kpar_text_quote(&pending, name, KPAR_FOR_JSON);
  kpar_text_put(&pending, "}}");
}

void kpar_trace_open(const char *path) {
  kpar_text_add(&file_name, path, strlen(path) - strlen(".json"));
  if (kpar_mpi_rank() >= 0) kpar_text_print(&file_name, ".%d", kpar_mpi_rank());
  kpar_text_put(&file_name, ".json");
  file = open(file_name.bytes, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) kpar_fail("KPAR_PROFILE: cannot write %s: %s", file_name.bytes, strerror(errno));
  process = getpid();
  kpar_text_put(&pending, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
  name_track("process_name", process, program_invocation_short_name);
  if (!kpar_on_gpu()) return;
  kpar_text_put(&pending, ",\n");
  name_track("thread_name", gpu_track(), kpar_backend->hardware());
}

/* A full disk ends the trace, not the run. */
static void flush(void) {
  if (kpar_text_write(&pending, file)) return;
  kpar_warn("KPAR_PROFILE: %s is incomplete: %s", file_name.bytes, strerror(errno));
  close(file);
  file = -1;
}

/* To whole nanoseconds. Both ends of a span are rounded, so that spans which touch do not overlap.
 */
static double microseconds(double seconds) { return round(1e9 * seconds) / 1e3; }

static void begin_event(const struct kpar_trace_event *event, char phase, double time) {
  static _Thread_local int thread;
  if (!thread) thread = gettid();
  kpar_text_print(&pending, ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":", phase, event->category);
  kpar_text_quote(&pending, event->name, KPAR_FOR_JSON);
  kpar_text_print(&pending, ",\"pid\":%d,\"tid\":%d,\"ts\":%.3f", process,
                  event->on_gpu ? gpu_track() : thread, microseconds(time));
}

static void end_event(const struct kpar_trace_event *event) {
  if (event->detail) {
    kpar_text_print(&pending, ",\"args\":{\"%s\":", event->detail);
    if (event->text)
      kpar_text_quote(&pending, event->text, KPAR_FOR_JSON);
    else
      kpar_text_print(&pending, "%" PRIu64, event->number);
    kpar_text_put(&pending, "}");
  }
  kpar_text_put(&pending, "}");
  if (pending.length >= FLUSH_BYTES) flush();
}

void kpar_trace_span(struct kpar_trace_event event) {
  if (file < 0) return;
  begin_event(&event, 'X', event.start);
  double length = microseconds(event.start + event.seconds) - microseconds(event.start);
  kpar_text_print(&pending, ",\"dur\":%.3f", length);
  end_event(&event);
}

static void add_moment(const struct kpar_trace_event *event, char phase) {
  if (file < 0) return;
  begin_event(event, phase, event->start);
  end_event(event);
}

void kpar_trace_instant(struct kpar_trace_event event) { add_moment(&event, 'i'); }

void kpar_trace_counter(struct kpar_trace_event event) { add_moment(&event, 'C'); }

void kpar_trace_free_span(struct kpar_trace_event event) {
  static uint64_t last_id;
  last_id++;
  for (int end = 0; end < 2 && file >= 0; end++) {
    begin_event(&event, end ? 'e' : 'b', event.start + end * event.seconds);
    kpar_text_print(&pending, ",\"id\":%" PRIu64, last_id);
    end_event(&event);
  }
}

void kpar_trace_close(void) {
  if (file < 0) return;
  kpar_text_put(&pending, "\n]}\n");
  flush();
  if (file >= 0) close(file);
  file = -1;
}
