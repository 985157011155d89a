/* Busy waiting. */
#ifndef KPAR_SUPPORT_SPIN_H
#define KPAR_SUPPORT_SPIN_H

/* Leaves the core to its other thread for a moment. */
static inline void kpar_relax(void) {
#ifdef __x86_64__
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

#endif
