// CUDA's barriers, warp functions, atomics and bit functions. Threads take turns on one host
// thread, so an atomic operation is a plain one.
#ifndef STANDIN_INTRINSICS_CUH
#define STANDIN_INTRINSICS_CUH

inline void __syncthreads() { standin_barrier(0); }
inline int __syncthreads_count(int predicate) { return int(standin_barrier(predicate)); }
inline int __syncthreads_or(int predicate) { return standin_barrier(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return standin_barrier(!predicate) == 0; }
inline void __threadfence() { standin_preempt(); }
inline void __threadfence_block() { standin_preempt(); }
inline void __threadfence_system() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  standin_preempt();
}
inline void __nanosleep(unsigned) { standin_sleep(); }
[[noreturn]] inline void __trap() { standin_trap(); }

inline unsigned __isGlobal(const void *p) { return standin_space_of(p) == STANDIN_GLOBAL; }
inline unsigned __isShared(const void *p) { return standin_space_of(p) == STANDIN_SHARED; }
inline unsigned __isLocal(const void *p) { return standin_space_of(p) == STANDIN_LOCAL; }

template <class T> inline T __ldg(const T *p) { return *p; }
template <class T> inline T __ldca(const T *p) { return *static_cast<const volatile T *>(p); }
template <class T> inline T __ldcg(const T *p) { return *p; }
template <class T> inline T __ldcv(const T *p) { return *p; }
template <class T, class V> inline void __stcg(T *p, V value) { *p = value; }

namespace standin {

template <class To, class From> inline To as(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

// `lane` counts from the start of the caller's group of `width` lanes.
template <class T> inline T shuffle(unsigned mask, T value, unsigned lane, unsigned width) {
  unsigned source = (standin_lane() & ~(width - 1)) + lane;
  return as<T>(standin_meet(STANDIN_SHUFFLE, mask, as<unsigned long long>(value), source));
}

template <class T, class F> inline T update(T *p, F f) {
  standin_check_atomic(p, sizeof *p);
  T old = *static_cast<volatile T *>(p);
  *static_cast<volatile T *>(p) = f(old);
  return old;
}

inline float flush(float x) { return __builtin_fabsf(x) < 0x1p-126f ? x * 0 : x; }

} // namespace standin

inline void __syncwarp(unsigned mask = ~0u) { standin_meet(STANDIN_SYNC, mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return unsigned(standin_meet(STANDIN_BALLOT, mask, predicate != 0, 0));
}
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
template <class T> inline unsigned __match_any_sync(unsigned mask, T value) {
  return unsigned(standin_meet(STANDIN_MATCH, mask, standin::as<unsigned long long>(value), 0));
}
// No two lanes ever run together.
inline unsigned __activemask() { return 1u << standin_lane(); }

// As with CUDA's overloads, a value is promoted, and cannot be a struct.
template <class T> inline auto __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  return standin::shuffle(mask, +value, lane & (width - 1), width);
}
template <class T>
inline auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  unsigned lane = standin_lane() & (width - 1), step = delta % warpSize;
  return standin::shuffle(mask, +value, step <= lane ? lane - step : lane, width);
}
template <class T>
inline auto __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  unsigned lane = standin_lane() & (width - 1), source = lane + delta % warpSize;
  return standin::shuffle(mask, +value, source < unsigned(width) ? source : lane, width);
}
// Earlier groups of lanes can be read, later ones cannot.
template <class T>
inline auto __shfl_xor_sync(unsigned mask, T value, int flipped, int width = warpSize) {
  unsigned lane = standin_lane(), source = (lane ^ flipped) % warpSize;
  return standin::shuffle(mask, +value, source <= (lane | (width - 1)) ? source : lane, warpSize);
}

#define STANDIN_ATOMIC(T, name, result)                                                            \
  inline T name(T *p, T v) {                                                                       \
    return standin::update(p, [&](T old) -> T { return result; });                                 \
  }
// Being overtaken just before a swap makes a loop round it try again.
#define STANDIN_SWAP(T)                                                                            \
  inline T atomicCAS(T *p, T expected, T v) {                                                      \
    standin_preempt();                                                                             \
    return standin::update(p, [&](T old) { return old == expected ? v : old; });                   \
  }
#define STANDIN_ORDERED_ATOMICS(T)                                                                 \
  STANDIN_ATOMIC(T, atomicMin, v < old ? v : old)                                                  \
  STANDIN_ATOMIC(T, atomicMax, v > old ? v : old)
#define STANDIN_ATOMICS(T)                                                                         \
  STANDIN_ORDERED_ATOMICS(T)                                                                       \
  STANDIN_SWAP(T)                                                                                  \
  STANDIN_ATOMIC(T, atomicAdd, 0ull + old + v)                                                     \
  STANDIN_ATOMIC(T, atomicExch, v)                                                                 \
  STANDIN_ATOMIC(T, atomicAnd, (old & v))                                                          \
  STANDIN_ATOMIC(T, atomicOr, old | v)                                                             \
  STANDIN_ATOMIC(T, atomicXor, old ^ v)

STANDIN_ATOMICS(int)
STANDIN_ATOMICS(unsigned)
STANDIN_ATOMICS(unsigned long long)
STANDIN_ORDERED_ATOMICS(long long)
STANDIN_SWAP(unsigned short)
STANDIN_ATOMIC(int, atomicSub, 0ull + old - v)
STANDIN_ATOMIC(unsigned, atomicSub, old - v)
STANDIN_ATOMIC(unsigned, atomicInc, old >= v ? 0 : old + 1)
STANDIN_ATOMIC(unsigned, atomicDec, old == 0 || old > v ? v : old - 1)
STANDIN_ATOMIC(float, atomicExch, v)
STANDIN_ATOMIC(double, atomicAdd, old + v)
// In global memory this instruction flushes subnormals.
STANDIN_ATOMIC(float, atomicAdd,
               __isShared(p) ? old + v : standin::flush(standin::flush(old) + standin::flush(v)))

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ull * a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __uint128_t(a) * b >> 64;
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned long long bytes = 1ull * high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}

inline double __dmul_rn(double a, double b) { return a * b; }
inline float __int_as_float(int x) { return standin::as<float>(x); }
inline float __uint_as_float(unsigned x) { return standin::as<float>(x); }
inline int __float_as_int(float x) { return standin::as<int>(x); }
inline unsigned __float_as_uint(float x) { return standin::as<unsigned>(x); }
inline double __longlong_as_double(long long x) { return standin::as<double>(x); }
inline long long __double_as_longlong(double x) { return standin::as<long long>(x); }

#endif
