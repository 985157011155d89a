/* What the files of cuda/ share. core/device.h describes the functions. */
#ifndef KPAR_CUDA_PARTS_H
#define KPAR_CUDA_PARTS_H

#include "core/device.h"
#include "cuda/driver.h"

/* The open device. */
struct kpar_cuda {
  cu_context context;
  cu_stream stream;
  const char *name;
  unsigned major, minor;
  size_t max_pitch;
};

extern struct kpar_cuda kpar_cuda;

/* context.c */
int kpar_cuda_start(char *why, size_t size);
int kpar_cuda_chosen(void);
kpar_status kpar_cuda_open(unsigned ordinal, struct kpar_device_info *info);
bool kpar_cuda_is_current(void);
bool kpar_cuda_was_reset(void);
void *kpar_cuda_foreign_context(void);
kpar_status kpar_cuda_select(void *context);

/* code.c */
kpar_status kpar_cuda_load(struct kpar_module *const *modules, size_t count, void **code, char *why,
                           size_t size);
kpar_status kpar_cuda_variable(void *code, const char *name, void **address, size_t *bytes);
kpar_status kpar_cuda_function(void *code, const char *name, void **function,
                               struct kpar_limits *limits);

/* graphs.c */
kpar_status kpar_cuda_graph_create(const struct kpar_device_call *calls, size_t count,
                                   void **handle);
kpar_status kpar_cuda_graph_set(void *handle, size_t number, const struct kpar_device_call *call);
kpar_status kpar_cuda_graph_launch(void *handle);
void kpar_cuda_graph_destroy(void *handle, bool exists);

#endif
