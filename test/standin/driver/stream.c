/* Streams and events. All streams are the device's one queue. */
#include "standin.h"

struct cu_stream {
  char unused;
};

struct cu_event {
  unsigned long long context;
  bool timed;
  unsigned long command; /* that recorded it last; 0 if none has */
};

static struct cu_event events[MAX_EVENTS];
static size_t event_count;

cu_result cuStreamCreate(cu_stream *stream, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  static struct cu_stream only;
  *stream = &only;
  return flags <= 1 ? CU_OK : ERROR_INVALID_VALUE;
}

cu_result cuStreamQuery(cu_stream stream) {
  ENTER(stream ? NEEDS_INIT : NEEDS_CONTEXT);
  return channel_query(channel_last());
}

cu_result cuStreamSynchronize(cu_stream stream) {
  ENTER(stream ? NEEDS_INIT : NEEDS_CONTEXT);
  return channel_wait();
}

cu_result cuEventCreate(cu_event *event, unsigned flags) {
  ENTER(NEEDS_CONTEXT);
  if (event_count == MAX_EVENTS) return CU_OUT_OF_MEMORY;
  *event = &events[event_count++];
  (*event)->context = context_id();
  (*event)->timed = !(flags & CU_UNTIMED);
  return CU_OK;
}

cu_result cuEventRecord(cu_event event, cu_stream stream) {
  ENTER(stream ? NEEDS_INIT : NEEDS_CONTEXT);
  if (!event || event->context != context_id()) return ERROR_INVALID_HANDLE;
  struct command record = {.operation = DO_RECORD, .value = (unsigned)(event - events)};
  event->command = channel_send(record, NULL, 0);
  return channel_fault();
}

cu_result cuEventQuery(cu_event event) {
  ENTER(NEEDS_INIT);
  return event ? channel_query(event->command) : ERROR_INVALID_HANDLE;
}

cu_result cuEventSynchronize(cu_event event) {
  ENTER(NEEDS_INIT);
  if (!event) return ERROR_INVALID_HANDLE;
  return control->completed >= event->command ? channel_fault() : channel_wait();
}

cu_result cuEventElapsedTime(float *milliseconds, cu_event start, cu_event end) {
  ENTER(NEEDS_INIT);
  if (!start || !end || !start->timed || !end->timed || !start->command || !end->command)
    return ERROR_INVALID_HANDLE;
  TRY(channel_query(start->command));
  TRY(channel_query(end->command));
  const double *times = control->event_times;
  *milliseconds = (float)(times[end - events] - times[start - events]);
  return CU_OK;
}
