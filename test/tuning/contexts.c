// What a tool sees of nested contexts and goals, through the Kokkos layouts. A library or the
// program has the last word over the tuner, which then learns nothing from that context.
// RUN: %cc -shared -fPIC %S/../tools/Inputs/printer.c -o %t.so
// RUN: %cc -pthread %s -lkpar -o %t
// RUN: rm -f %t.tuning
// RUN: env KPAR_TOOLS_LIBS=%t.so PRINTER_ANSWERS=1 KPAR_TUNE=%t.tuning %t | FileCheck %s -DANSWER=30
// RUN: not test -e %t.tuning
// RUN: env KPAR_TOOLS_LIBS=%t.so KPAR_TUNE=%t.tuning %t | FileCheck %s -DANSWER=20
// RUN: grep -x 'tried 1 99 20' %t.tuning

#include <kpar.h>
#include <pthread.h>
#include <stdio.h>

static size_t choice;

static void set(size_t context, size_t id, int64_t number) {
  kpar_value value = kpar_value_int64(id, number);
  kpar_context_set_inputs(context, 1, &value);
}

static void ask(size_t context) {
  kpar_value value = kpar_value_int64(choice, 20);
  kpar_context_request(context, 1, &value);
  printf("answer %d\n", (int)value.value.int64);
}

static void *ask_alone(void *unused) {
  size_t context = kpar_context_begin();
  ask(context);
  kpar_context_end(context);
  return unused;
}

int main(void) {
  // CHECK: tool: input 4 [level] of type 1
  // CHECK-NEXT: tool: input 5 [cost] of type 1
  // CHECK-NEXT: tool: output 6 [choice] of type 1
  int64_t candidates[] = {10, 20, 30};
  kpar_variable_info info = {.type = KPAR_INT64, .quantity = KPAR_UNBOUNDED};
  size_t level = kpar_declare_input("level", &info), cost = kpar_declare_input("cost", &info);
  info.quantity = KPAR_SET;
  info.candidates = kpar_candidate_set_int64(3, candidates);
  choice = kpar_declare_output("choice", &info);
  candidates[2] = -1; // the declaration has its own copy

  // CHECK: tool: request in 2
  // CHECK-NEXT: tool: given 4 = 2
  // CHECK-NEXT: answer [[ANSWER]]
  size_t outer = kpar_context_begin(), inner = kpar_context_begin();
  set(inner, level, 2);
  set(outer, level, 1);
  ask(inner);

  // CHECK-NEXT: tool: goal 0 for 5 in 2
  // CHECK-NEXT: tool: end context 2 with 5 = 99
  kpar_context_goal(inner, cost, KPAR_MINIMIZE);
  set(inner, cost, 98);
  set(inner, cost, 99);
  kpar_context_end(inner);

  // CHECK-NEXT: tool: request in 1
  // CHECK-NEXT: tool: given 4 = 1
  // CHECK-NEXT: answer
  ask(outer);

  // CHECK: tool: request in 3
  // CHECK-NEXT: answer
  // CHECK-NEXT: tool: end context 3 with 0 = 0
  pthread_t thread;
  pthread_create(&thread, NULL, ask_alone, NULL);
  pthread_join(thread, NULL);
  return 0;
}
