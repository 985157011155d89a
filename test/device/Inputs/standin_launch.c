/* Usage: standin_launch KERNEL IMAGE...
 * Links the images, runs the kernel on 8 blocks of 64 threads, and prints its first result. */
#include "cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a function */
#define DECLARE(member, symbol, parameters) cu_result symbol parameters;
KPAR_CUDA_FUNCTIONS(DECLARE)

static void check(cu_result result) {
  const char *name;
  if (result == CU_OK) return;
  cuGetErrorName(result, &name);
  puts(name);
  exit(1);
}

static cu_module link_images(char **paths) {
  static char bytes[1 << 20];
  cu_link link;
  check(cuLinkCreate_v2(0, NULL, NULL, &link));
  for (; *paths; paths++) {
    FILE *file = fopen(*paths, "rb");
    if (!file) exit(2);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    check(cuLinkAddData_v2(link, CU_INPUT_FATBINARY, bytes, size, *paths, 0, NULL, NULL));
  }
  void *image;
  cu_module module = NULL;
  cu_result result = cuLinkComplete(link, &image, NULL);
  if (result == CU_OK) result = cuModuleLoadData(&module, image);
  check(cuLinkDestroy(link));
  check(result);
  return module;
}

int main(int count, char **words) {
  if (count < 3) return 2;
  cu_context context;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  cu_module module = link_images(words + 2);

  cu_function kernel;
  cu_pointer out, offset;
  int result = 40, *ordinary = &result;
  check(cuModuleGetFunction(&kernel, module, words[1]));
  check(cuModuleGetGlobal_v2(&offset, NULL, module, "offset"));
  check(cuMemcpyAsync(offset, &result, sizeof result, NULL));
  check(cuMemAlloc_v2(&out, 64 * sizeof result));
  check(cuMemsetD8Async(out, 0, sizeof result, NULL));
  check(cuLaunchKernel(kernel, 8, 1, 1, 64, 1, 1, 16, NULL, (void *[]){&out, &ordinary}, NULL));
  check(cuStreamSynchronize(NULL));
  check(cuMemcpyAsync(&result, out, sizeof result, NULL));
  printf("result %d\n", result);
  return 0;
}
