/* The part of the CUDA driver interface that kpar uses, loaded at run time. It is declared here so
 * that building kpar needs no toolkit; a test compares it with cuda.h. */
#ifndef KPAR_CUDA_DRIVER_H
#define KPAR_CUDA_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

typedef int cu_result;
typedef int cu_device;
typedef void *cu_pointer; /* CUdeviceptr, a 64-bit integer, is passed in the same way */
typedef struct cu_context *cu_context;
typedef struct cu_stream *cu_stream;
typedef struct cu_event *cu_event;
typedef struct cu_module *cu_module;
typedef struct cu_function *cu_function;
typedef struct cu_link *cu_link;
typedef struct cu_graph *cu_graph;
typedef struct cu_graph_node *cu_graph_node;
typedef struct cu_graph_program *cu_graph_program;

/* X(our name, cuda.h's name, value) */
#define KPAR_CUDA_CONSTANTS(X)                                                                     \
  X(CU_OK, CUDA_SUCCESS, 0)                                                                        \
  X(CU_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)                                                 \
  X(CU_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                 \
  X(CU_DEINITIALIZED, CUDA_ERROR_DEINITIALIZED, 4)                                                 \
  X(CU_INVALID_CONTEXT, CUDA_ERROR_INVALID_CONTEXT, 201)                                           \
  X(CU_NO_BINARY, CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                               \
  X(CU_PTX_TOO_NEW, CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                       \
  X(CU_NOT_FOUND, CUDA_ERROR_NOT_FOUND, 500)                                                       \
  X(CU_NOT_READY, CUDA_ERROR_NOT_READY, 600)                                                       \
  X(CU_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                           \
  X(CU_CONTEXT_DESTROYED, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                    \
  X(CU_MAX_PITCH, CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11)                                               \
  X(CU_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                              \
  X(CU_THREADS_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                     \
  X(CU_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                    \
  X(CU_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                    \
  X(CU_SHARED_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                \
  X(CU_REGISTERS_PER_SM, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)                 \
  X(CU_SHARED_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                \
  X(CU_KERNEL_THREADS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                 \
  X(CU_KERNEL_SHARED, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                                      \
  X(CU_KERNEL_REGISTERS, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                            \
  X(CU_KERNEL_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                  \
  X(CU_STACK_LIMIT, CU_LIMIT_STACK_SIZE, 0)                                                        \
  X(CU_HEAP_LIMIT, CU_LIMIT_MALLOC_HEAP_SIZE, 2)                                                   \
  X(CU_POINTER_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                          \
  X(CU_POINTER_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                        \
  X(CU_POINTER_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                   \
  X(CU_POINTER_SIZE, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                          \
  X(CU_HOST_MEMORY, CU_MEMORYTYPE_HOST, 1)                                                         \
  X(CU_DEVICE_MEMORY, CU_MEMORYTYPE_DEVICE, 2)                                                     \
  X(CU_UNIFIED_MEMORY, CU_MEMORYTYPE_UNIFIED, 4)                                                   \
  X(CU_PORTABLE, CU_MEMHOSTALLOC_PORTABLE, 1)                                                      \
  X(CU_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                                       \
  X(CU_UNTIMED, CU_EVENT_DISABLE_TIMING, 2)                                                        \
  X(CU_INPUT_FATBINARY, CU_JIT_INPUT_FATBINARY, 2)                                                 \
  X(CU_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER, 5)                                                      \
  X(CU_ERROR_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)

#define KPAR_CUDA_ENUMERATOR(ours, theirs, value) ours = (value),
enum { KPAR_CUDA_CONSTANTS(KPAR_CUDA_ENUMERATOR) };

/* One side of a CUDA_MEMCPY2D. With CU_UNIFIED_MEMORY, `device` holds an address of any kind. */
struct cu_rows_side {
  size_t x, y;
  int type;
  const void *host;
  const void *device;
  void *array;
  size_t pitch;
};

struct cu_rows {
  struct cu_rows_side src, dst;
  size_t bytes, rows;
};

/* A CUDA_KERNEL_NODE_PARAMS. */
struct cu_kernel_node {
  cu_function function;
  unsigned grid[3], block[3], shared_bytes;
  void **parameters;
  void *unused[3];
};

/* X(member, exported symbol, parameters). All return cu_result. */
#define KPAR_CUDA_FUNCTIONS(X)                                                                     \
  X(init, cuInit, (unsigned))                                                                      \
  X(version, cuDriverGetVersion, (int *))                                                          \
  X(error_name, cuGetErrorName, (cu_result, const char **))                                        \
  X(error_string, cuGetErrorString, (cu_result, const char **))                                    \
  X(device_count, cuDeviceGetCount, (int *))                                                       \
  X(device_get, cuDeviceGet, (cu_device *, int))                                                   \
  X(device_name, cuDeviceGetName, (char *, int, cu_device))                                        \
  X(device_attribute, cuDeviceGetAttribute, (int *, int, cu_device))                               \
  X(context_retain, cuDevicePrimaryCtxRetain, (cu_context *, cu_device))                           \
  X(context_get, cuCtxGetCurrent, (cu_context *))                                                  \
  X(context_id, cuCtxGetId, (cu_context, unsigned long long *))                                    \
  X(context_device, cuCtxGetDevice, (cu_device *))                                                 \
  X(context_set, cuCtxSetCurrent, (cu_context))                                                    \
  X(limit_get, cuCtxGetLimit, (size_t *, int))                                                     \
  X(limit_set, cuCtxSetLimit, (int, size_t))                                                       \
  X(stream_create, cuStreamCreate, (cu_stream *, unsigned))                                        \
  X(stream_query, cuStreamQuery, (cu_stream))                                                      \
  X(stream_wait, cuStreamSynchronize, (cu_stream))                                                 \
  X(event_create, cuEventCreate, (cu_event *, unsigned))                                           \
  X(event_record, cuEventRecord, (cu_event, cu_stream))                                            \
  X(event_query, cuEventQuery, (cu_event))                                                         \
  X(event_wait, cuEventSynchronize, (cu_event))                                                    \
  X(event_elapsed, cuEventElapsedTime, (float *, cu_event, cu_event))                              \
  X(allocate, cuMemAlloc_v2, (cu_pointer *, size_t))                                               \
  X(release, cuMemFree_v2, (cu_pointer))                                                           \
  X(allocate_pinned, cuMemHostAlloc, (void **, size_t, unsigned))                                  \
  X(release_pinned, cuMemFreeHost, (void *))                                                       \
  X(copy, cuMemcpyAsync, (cu_pointer, const void *, size_t, cu_stream))                            \
  X(copy_rows, cuMemcpy2DAsync_v2, (const struct cu_rows *, cu_stream))                            \
  X(fill, cuMemsetD8Async, (cu_pointer, unsigned char, size_t, cu_stream))                         \
  X(pointer_attributes, cuPointerGetAttributes, (unsigned, int *, void **, const void *))          \
  X(module_load, cuModuleLoadData, (cu_module *, const void *))                                    \
  X(module_unload, cuModuleUnload, (cu_module))                                                    \
  X(module_function, cuModuleGetFunction, (cu_function *, cu_module, const char *))                \
  X(module_global, cuModuleGetGlobal_v2, (cu_pointer *, size_t *, cu_module, const char *))        \
  X(link_create, cuLinkCreate_v2, (unsigned, int *, void **, cu_link *))                           \
  X(link_add, cuLinkAddData_v2,                                                                    \
    (cu_link, int, const void *, size_t, const char *, unsigned, int *, void **))                  \
  X(link_complete, cuLinkComplete, (cu_link, void **, size_t *))                                   \
  X(link_destroy, cuLinkDestroy, (cu_link))                                                        \
  X(function_attribute, cuFuncGetAttribute, (int *, int, cu_function))                             \
  X(function_set, cuFuncSetAttribute, (cu_function, int, int))                                     \
  X(graph_create, cuGraphCreate, (cu_graph *, unsigned))                                           \
  X(graph_add, cuGraphAddKernelNode_v2,                                                            \
    (cu_graph_node *, cu_graph, const cu_graph_node *, size_t, const struct cu_kernel_node *))     \
  X(graph_instantiate, cuGraphInstantiateWithFlags,                                                \
    (cu_graph_program *, cu_graph, unsigned long long))                                            \
  X(graph_set, cuGraphExecKernelNodeSetParams_v2,                                                  \
    (cu_graph_program, cu_graph_node, const struct cu_kernel_node *))                              \
  X(graph_launch, cuGraphLaunch, (cu_graph_program, cu_stream))                                    \
  X(graph_program_destroy, cuGraphExecDestroy, (cu_graph_program))                                 \
  X(graph_destroy, cuGraphDestroy, (cu_graph))                                                     \
  X(launch, cuLaunchKernel,                                                                        \
    (cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cu_stream, \
     void **, void **))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define KPAR_CUDA_MEMBER(member, symbol, parameters) cu_result(*member) parameters;
struct kpar_driver {
  KPAR_CUDA_FUNCTIONS(KPAR_CUDA_MEMBER)
};

/* The oldest driver that kpar accepts, as cuDriverGetVersion counts. */
enum { KPAR_OLDEST_DRIVER = 12000 };

extern struct kpar_driver kpar_cu;

/* Fills kpar_cu and initialises the driver, or says in `why` what is missing. */
bool kpar_driver_load(char *why, size_t size);

/* "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)". Returns `text`. */
const char *kpar_driver_explain(cu_result result, char *text, size_t size);

#endif
