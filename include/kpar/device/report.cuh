// printf, exit, abort, assert and kpar's own errors in device code. Any thread may call them.
//
// CUDA's printf knows few formats, takes 32 arguments, and drops output silently. So the device
// only records the format and its arguments, and the host's C library prints them.
#ifndef KPAR_DEVICE_REPORT_CUH
#define KPAR_DEVICE_REPORT_CUH

#include "../report.h"

// The runtime sets it. Modules that are linked share one, which nvcc spells `inline`.
#if defined(__CUDACC_RDC__) && defined(__NVCC__)
inline __device__ kpar_report_route kpar_reporter;
#else
__attribute__((weak)) __device__ kpar_report_route kpar_reporter;
#endif

namespace kpar {
// Small code matters more here than speed, since it is compiled into every kernel that may fail.
namespace report {

using word = unsigned long long;

template <class T> __device__ inline word to_word(T *pointer) { return word(pointer); }
template <class T> __device__ inline word to_word(T integer) { return word(integer); }
__device__ inline word to_word(double real) { return word(__double_as_longlong(real)); }
__device__ inline word to_word(float real) { return to_word(double(real)); }

// Copies at most `limit` characters (all if it is negative) and a terminator, unless `to` is null.
// Returns the words that they take.
static __device__ __noinline__ word put_string(word *to, const char *text, unsigned size,
                                               long limit) {
  word bytes = 0;
#pragma unroll 1
  for (; limit != 0; limit--, bytes += size)
    if (size == 1 ? !text[bytes] : !*reinterpret_cast<const int *>(text + bytes)) break;
  word words = bytes / 8 + 1;
#pragma unroll 1
  for (word i = 0; to && i < words; i++) {
    word packed = 0;
#pragma unroll 1
    for (word at = 8 * i; at < bytes && at < 8 * i + 8; at++)
      packed |= word(static_cast<unsigned char>(text[at])) << at % 8 * 8;
    to[i] = packed;
  }
  return words;
}

// Writes a record, unless `to` is null, and counts its words.
struct writer {
  word *to;
  word words;

  __device__ writer(word *to, const void *format, const word *arguments, unsigned count)
      : to(to), words(sizeof(kpar_record) / sizeof(word) + count) {
#pragma unroll 1
    for (unsigned i = 0; to && i < count; i++) to[words - count + i] = arguments[i];
    add_string(word(format));
  }

  __device__ void add_string(word text, unsigned size = 1, long limit = -1) {
    words += put_string(to ? to + words : to, reinterpret_cast<const char *>(text), size, limit);
  }

  __device__ void publish(unsigned kind, unsigned count) const {
    volatile kpar_record *record = reinterpret_cast<kpar_record *>(to);
    record->words = words;
    record->kind = kind;
    record->argument_count = count;
    __threadfence_system();
    record->ready = KPAR_RECORD_READY;
    __threadfence_system();
  }
};

// Measures the record, reserves room for it, and goes round again to write it.
static __device__ __noinline__ void write(unsigned kind, const void *format, const word *arguments,
                                          unsigned count) {
  kpar_channel *channel = kpar_reporter.channel;
#pragma unroll 1
  for (word *to = nullptr;;) {
    writer record(to, format, arguments, count);
    kpar_conversion found;
    found.end = static_cast<const char *>(format);
    for (int next = 0; kpar_next_conversion(found.end, &next, &found);)
      if (unsigned size = kpar_character_size(&found, arguments, count))
        record.add_string(arguments[found.argument], size,
                          kpar_amount_of(found.precision, arguments, count));
    if (to) return record.publish(kind, count);
    word start = atomicAdd(&channel->used, record.words);
    if (start + record.words > channel->capacity) return;
    to = channel->output + start;
  }
}

// A trap ends every thread at once, so none traps until the first has had its say. `strings` has a
// bit for each argument that is one: parsing the format would cost every caller registers.
[[noreturn]] static __device__ __noinline__ void
stop(unsigned kind, const void *format, const word *arguments, unsigned count, unsigned strings) {
  kpar_channel *channel = kpar_reporter.channel;
  volatile unsigned *stopped = &channel->stopped;
  if (atomicCAS(&channel->claimed, 0u, 1u) == 0) {
    channel->kernel = kpar_reporter.kernel;
    writer record(channel->stop, format, arguments, count);
#pragma unroll 1
    for (unsigned i = 0; i < count; i++)
      if (strings >> i & 1 && arguments[i]) record.add_string(arguments[i], 1, KPAR_STOP_STRING);
    record.publish(kind, count);
    *stopped = 1;
  }
  do __threadfence_system();
  while (!*stopped);
  __trap();
  __builtin_unreachable();
}

template <class T> constexpr unsigned is_string = 0;
template <class T> constexpr unsigned is_string<T *> = 1;

template <class... Arguments>
[[noreturn]] __device__ inline void stop_with(unsigned kind, const void *format,
                                              Arguments... arguments) {
  static_assert(sizeof...(Arguments) < KPAR_STOP_WORDS * sizeof(word) / KPAR_STOP_STRING);
  const word words[] = {to_word(arguments)..., 0};
  unsigned strings = 0, count = 0;
  ((strings |= is_string<Arguments> << count++), ...);
  stop(kind, format, words, count, strings);
}

} // namespace report

// `stream` is 1 or 2. It returns nothing, since only the host learns the length of the text.
template <class... Arguments>
__device__ inline void print(int stream, const void *format, Arguments... arguments) {
  const report::word words[] = {report::to_word(arguments)..., 0};
  report::write(unsigned(stream), format, words, sizeof...(Arguments));
}

// An error that names the kernel. The format is a short one of kpar's own; pointers are for %s.
template <class... Arguments>
[[noreturn]] __device__ inline void fail(const void *format, Arguments... arguments) {
  report::stop_with(KPAR_RECORD_FAIL, format, arguments...);
}

[[noreturn]] static __device__ inline void exit(int status) {
  report::stop_with(KPAR_RECORD_EXIT, "", status);
}

[[noreturn]] static __device__ inline void abort() { report::stop_with(KPAR_RECORD_ABORT, ""); }

[[noreturn]] static __device__ inline void assert_fail(const void *expression, const void *file,
                                                       unsigned line, const void *function) {
  report::stop_with(KPAR_RECORD_ASSERT, "%s%s%u%s", expression, file, line, function);
}

} // namespace kpar

#endif
