// The runtime's own declarations of the CUDA driver agree with cuda.h.
//
// REQUIRES: cuda-toolkit
// RUN: cc -fsyntax-only -Werror -DCOMPARE -I %{source}/runtime \
// RUN:   -I "$(dirname "$(realpath "$(command -v nvcc)")")/../include" %s
#include "../../runtime/cuda/driver.h"

#ifdef COMPARE
#include <cuda.h>

#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(ours) == (int)(theirs), #theirs);
KPAR_CUDA_CONSTANTS(SAME_VALUE)

#define SAME_PLACE(ours, theirs)                                                                   \
  _Static_assert(offsetof(struct cu_rows, ours) == offsetof(CUDA_MEMCPY2D, theirs), #theirs)
SAME_PLACE(src.type, srcMemoryType);
SAME_PLACE(src.device, srcDevice);
SAME_PLACE(src.pitch, srcPitch);
SAME_PLACE(dst.type, dstMemoryType);
SAME_PLACE(dst.device, dstDevice);
SAME_PLACE(dst.pitch, dstPitch);
SAME_PLACE(bytes, WidthInBytes);
SAME_PLACE(rows, Height);
_Static_assert(sizeof(struct cu_rows) == sizeof(CUDA_MEMCPY2D), "CUDA_MEMCPY2D");
_Static_assert(sizeof(struct cu_kernel_node) == sizeof(CUDA_KERNEL_NODE_PARAMS) &&
                   offsetof(struct cu_kernel_node, parameters) ==
                       offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams),
               "CUDA_KERNEL_NODE_PARAMS");
_Static_assert(sizeof(cu_pointer) == sizeof(CUdeviceptr), "CUdeviceptr");

// cuda.h turns an outdated name into a newer one, whose parameters may differ. The newer
// cuEventElapsedTime differs only in reporting more errors, and older drivers lack it.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);
#define SPELLING(name) #name
#define CURRENT_NAME(member, symbol, parameters)                                                   \
  _Static_assert(sizeof &symbol && sizeof #symbol == sizeof SPELLING(symbol), #symbol);
KPAR_CUDA_FUNCTIONS(CURRENT_NAME)
#endif
