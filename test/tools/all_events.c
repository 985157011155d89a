// RUN: %ok %s --host-only='its events must be the same on every backend'
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %kparcc %s -o %t
// RUN: env KPAR_BACKEND=openmp KPAR_TOOLS_LIBS=%t.so %t | FileCheck %s --match-full-lines

/* Every basic call once. With a tool loaded, the tool must see each of them, in this order. */
#include <kpar.h>
#include <stdio.h>

int main(int argc, char **argv) {
  kpar_initialize(&argc, argv);

  KPAR_VIEW(int) source, destination;
  kpar_view_alloc(&source, KPAR_HOST, "source", 10);
  kpar_view_alloc(&destination, KPAR_HOST, "destination", 10);
  KPAR_AT(source, 9) = 41;
  kpar_deep_copy(destination, source);

#pragma kpar parallel_for name("increment") on(host)
  for (int i = 0; i < 10; i++) KPAR_AT(destination, i) += 1;

  int sum = 0;
#pragma kpar parallel_reduce(+ : sum) name("sum") on(host)
  for (int i = 0; i < 10; i++) sum += KPAR_AT(destination, i);

  int prefix = 0;
#pragma kpar parallel_scan(+ : prefix) name("prefix") on(host)
  for (int i = 0; i < 10; i++) {
#pragma kpar final
    KPAR_AT(source, i) = prefix;
    prefix += KPAR_AT(destination, i);
  }

  kpar_push_region("a region");
  kpar_pop_region();
  uint32_t section = kpar_section_create("a section");
  kpar_section_start(section);
  kpar_section_stop(section);
  kpar_section_destroy(section);
  kpar_mark_event("an event");
  kpar_declare_metadata("a key", "a value");

  int ok = sum == 51 && prefix == 51 && KPAR_AT(source, 9) == 9;
  kpar_view_free(&destination);
  kpar_view_free(&source);
  kpar_finalize();
  puts(ok ? "ok" : "WRONG");
  return !ok;
}

// CHECK: tool: init 0 20240906
// CHECK-NEXT: tool: settings 1, fences 1
// CHECK-NEXT: tool: interface 1
// CHECK-NEXT: tool: input 1 [kokkos.kernel_name] of type 2
// CHECK-NEXT: tool: input 2 [kokkos.kernel_type] of type 2
// CHECK-NEXT: tool: input 3 [kpar.size_class] of type 1
// CHECK-NEXT: tool: argument 0 [{{.*}}all_events.c.tmp]
// CHECK-NEXT: tool: metadata kpar.version = {{[0-9.]+}}
// CHECK-NEXT: tool: metadata kpar.backend = openmp
// CHECK-NEXT: tool: metadata kpar.hardware = {{.+}}
// CHECK-NEXT: tool: allocate Host [source] 40 at [[FROM:0x[0-9a-f]+]]
// CHECK-NEXT: tool: allocate Host [destination] 40 at [[TO:0x[0-9a-f]+]]
// CHECK-NEXT: tool: begin copy 40 to Host [destination] from Host [source] at [[TO]] [[FROM]]
// CHECK-NEXT: tool: end copy
// CHECK-NEXT: tool: begin for [increment] on 0x1000001
// CHECK-NEXT: tool: end for
// CHECK-NEXT: tool: begin reduce [sum] on 0x1000001
// CHECK-NEXT: tool: end reduce
// CHECK-NEXT: tool: begin scan [prefix] on 0x1000001
// CHECK-NEXT: tool: end scan
// CHECK-NEXT: tool: push [a region]
// CHECK-NEXT: tool: pop
// CHECK-NEXT: tool: create section [a section]
// CHECK-NEXT: tool: start section 77
// CHECK-NEXT: tool: stop section 77
// CHECK-NEXT: tool: destroy section 77
// CHECK-NEXT: tool: event [an event]
// CHECK-NEXT: tool: metadata a key = a value
// CHECK-NEXT: tool: deallocate Host [destination] 40 at [[TO]]
// CHECK-NEXT: tool: deallocate Host [source] 40 at [[FROM]]
// CHECK-NEXT: tool: finalize
// CHECK-NEXT: ok
