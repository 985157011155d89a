/* The floating-point mode of this thread, as the processor's vector unit has it. fegetround and
 * fegetexcept would read only the x87's, and nothing in fenv.h tells of flushing. */
#ifndef KPAR_SUPPORT_FLOATS_H
#define KPAR_SUPPORT_FLOATS_H

#include <fenv.h>
#include <stdbool.h>

/* All false is how a program starts, and how a GPU computes. */
struct kpar_float_mode {
  bool directed; /* it does not round to nearest */
  bool flushes;  /* subnormal numbers to zero */
  bool traps;    /* on some exception */
};

static inline struct kpar_float_mode kpar_float_mode(void) {
#ifdef __x86_64__
  unsigned mxcsr = __builtin_ia32_stmxcsr();
  return (struct kpar_float_mode){mxcsr & 0x6000, mxcsr & 0x8040, ~mxcsr & 0x1f80};
#else
  unsigned long fpcr;
  __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
  return (struct kpar_float_mode){fpcr & 0xc00000, fpcr & 0x1000000, fpcr & 0x9f00};
#endif
}

/* What fegetmode and fetestexcept would tell. Those calls would cost a short loop on 16
 * threads a tenth of its time. */
struct kpar_float_state {
  unsigned controls; /* only to be compared */
  int flags;
};

static inline struct kpar_float_state kpar_float_state(void) {
#ifdef __x86_64__
  unsigned mxcsr = __builtin_ia32_stmxcsr();
  unsigned short control, status;
  __asm__ volatile("fnstcw %0\n\tfnstsw %1" : "=m"(control), "=a"(status));
  return (struct kpar_float_state){mxcsr >> 6 << 16 | control,
                                   (int)(mxcsr | status) & FE_ALL_EXCEPT};
#else
  unsigned long fpcr, fpsr;
  __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(fpcr), "=r"(fpsr));
  return (struct kpar_float_state){(unsigned)fpcr, (int)fpsr & FE_ALL_EXCEPT};
#endif
}

#endif
