/* The state of the runtime as a whole. */
#include "core/state.h"

_Atomic enum kpar_phase kpar_phase;
bool kpar_checking, kpar_separate_memory, kpar_gpu_left_behind;
atomic_bool kpar_wrapping;
_Thread_local unsigned kpar_worker_depth;
