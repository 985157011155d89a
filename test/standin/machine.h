/* What compiled kernels and the stand-in device say to each other. C and C++; includes nothing. */
#ifndef STANDIN_MACHINE_H
#define STANDIN_MACHINE_H

#ifdef __cplusplus
extern "C" {
#endif

enum {
  STANDIN_WARP = 32,
  STANDIN_MAX_THREADS = 1024,
  STANDIN_MAX_PARAMETERS = 1024,
  STANDIN_PARAMETER_BYTES = 32764
};

struct standin_signature {
  unsigned max_threads;
  unsigned count, bytes;
  struct {
    unsigned short offset, size;
  } parameters[STANDIN_MAX_PARAMETERS];
};

/* Filled by the image's function standin_describe_NAME. */
struct standin_kernel {
  void (*run)(void *const *parameters);
  struct standin_signature signature;
};

struct uint3 {
  unsigned x, y, z;
};
extern struct uint3 threadIdx, blockIdx, blockDim, gridDim;
extern char *kpar_shared;

/* Waits for the block's live threads. Returns how many of them gave a true predicate. */
unsigned standin_barrier(int predicate);
/* Lets the block's other threads run first: always, or one time in several. */
void standin_sleep(void);
void standin_preempt(void);

enum standin_collective { STANDIN_SYNC, STANDIN_SHUFFLE, STANDIN_BALLOT, STANDIN_MATCH };
/* Waits for the live lanes of `mask`. Returns the value of lane `source`, the lanes whose value is
 * not zero, or the lanes whose value is the caller's. */
unsigned long long standin_meet(enum standin_collective kind, unsigned mask,
                                unsigned long long value, unsigned source);
unsigned standin_lane(void);

enum standin_space { STANDIN_GLOBAL, STANDIN_SHARED, STANDIN_LOCAL };
enum standin_space standin_space_of(const volatile void *pointer);
/* Faults unless an atomic instruction may work there. */
void standin_check_atomic(const volatile void *pointer, unsigned long size);

void *standin_malloc(unsigned long bytes);
void standin_free(void *pointer);
int standin_printf(const char *format, ...);
__attribute__((__noreturn__)) void standin_trap(void);

#ifdef __cplusplus
}
#endif

#endif
