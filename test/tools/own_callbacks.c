// The program's callbacks may arrive at any time, and work beside a library and the profiler.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %cc %s -lkpar -o %t
// RUN: env KPAR_TOOLS_LIBS=%t.so KPAR_PROFILE=1 %t 2>%t.table | FileCheck %s
// RUN: grep 'heard by all' %t.table

#include <kpar.h>
#include <stdio.h>

static void init(int sequence, uint64_t version, uint32_t count, kpar_device_info *devices) {
  printf("own: init on %s\n", kpar_backend_name());
}
static void input(const char *name, size_t id, kpar_variable_info *info) {
  printf("own: input %zu\n", id);
}
static void push(const char *name) {
  printf("own: push %s\n", name);
  kpar_mark_event("from a callback");
}
static void pop(void) { puts("own: pop"); }
static void finalize(void) { puts("own: finalize"); }

int main(void) {
  // CHECK: tool: push [too early]
  kpar_push_region("too early");

  // CHECK-NEXT: own: init on
  // CHECK-NEXT: own: input 1
  // CHECK-NEXT: own: input 2
  // CHECK-NEXT: own: input 3
  kpar_callbacks callbacks = {.init_library = init,
                              .declare_input_type = input,
                              .push_profile_region = push,
                              .pop_profile_region = pop};
  kpar_set_callbacks(&callbacks);
  callbacks = kpar_get_callbacks();
  callbacks.finalize_library = finalize;
  kpar_set_callbacks(&callbacks);

  // CHECK-NEXT: tool: push [heard by all]
  // CHECK-NEXT: own: push heard by all
  // CHECK-NEXT: tool: event [from a callback]
  // CHECK-NEXT: own: pop
  // CHECK-NEXT: tool: pop
  kpar_push_region("heard by all");
  kpar_pop_region();

  // CHECK-NEXT: tool: pop
  // CHECK-NEXT: own: finalize
  // CHECK-NEXT: tool: finalize
  kpar_pop_region();
  return 0;
}
