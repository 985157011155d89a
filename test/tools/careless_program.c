// Whatever the program does, a tool hears init first, balanced pairs, and finalize last.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %cc %s -lkpar -o %t
// RUN: env KPAR_TOOLS_LIBS=%t.so KPAR_PROFILE=%t.json %t 2>%t.table | FileCheck %s
// RUN: %python %S/Inputs/show_trace.py %t.json | FileCheck %s --check-prefix=TRACE
// RUN: grep -c 'kpar: profile' %t.table | grep -x 1

#include <kpar.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static KPAR_VIEW(int) view;
static size_t context;

static void after_the_end(void) {
  kpar_view_free(&view);
  kpar_pop_region();
  if (context) kpar_context_end(context);
  kpar_mark_event("too late");
  puts("freed");
}

int main(void) {
  atexit(after_the_end);
  kpar_pop_region();

  // CHECK: tool: init
  // CHECK: tool: allocate Host [] 12
  kpar_view_alloc(&view, KPAR_HOST, NULL, 3);

  // CHECK-NEXT: tool: push []
  // CHECK-NEXT: tool: pop
  kpar_push_region(NULL);
  kpar_pop_region();
  kpar_pop_region();

  // CHECK-NEXT: tool: create section [s]
  // CHECK-NEXT: tool: start section
  // CHECK-NEXT: tool: stop section
  // CHECK-NEXT: tool: destroy section
  uint32_t section = kpar_section_create("s");
  kpar_section_stop(section);
  kpar_section_start(section);
  kpar_section_start(section);
  kpar_section_destroy(section);
  kpar_section_destroy(section);
  kpar_section_start(12345);

  // The tool belongs to the parent.
  // CHECK-NEXT: freed
  fflush(stdout);
  if (fork() == 0) {
    kpar_mark_event("in the child");
    return 0;
  }
  wait(NULL);

  // CHECK-NEXT: tool: push [left open]
  // CHECK-NEXT: tool: create section [left running]
  // CHECK-NEXT: tool: start section
  // CHECK-NEXT: tool: begin context 1
  kpar_push_region("left open");
  kpar_section_start(kpar_section_create("left running"));
  context = kpar_context_begin();

  // CHECK-NEXT: tool: end context 1
  // CHECK-NEXT: tool: pop
  // CHECK-NEXT: tool: stop section
  // CHECK-NEXT: tool: finalize
  // CHECK-NEXT: freed
  // CHECK-NOT: tool:
  // TRACE: X region "left open"
  // TRACE: e section "left running"
  return 0;
}
