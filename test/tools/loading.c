// How a tool library is named, given arguments and asked for help.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %cc %s -lkpar -o %t

// RUN: env KPAR_TOOLS_LIBS=%t.so KOKKOS_TOOLS_LIBS=absent.so %t | FileCheck %s --check-prefix=LOADED
// RUN: env KOKKOS_TOOLS_LIBS='%t.so;absent.so' %t | FileCheck %s --check-prefix=LOADED
// RUN: env KOKKOS_PROFILE_LIBRARY=%t.so %t | FileCheck %s --check-prefix=LOADED
// RUN: env KPAR_TOOLS_LIBS=absent.so %t --kokkos-tools-libs=%t.so | FileCheck %s --check-prefix=LOADED
// LOADED: tool: init
// LOADED: 1 arguments left
// LOADED: tool: begin fence
// LOADED-NEXT: tool: end fence
// LOADED-NEXT: tool: finalize

// RUN: %t a --kokkos-tools-libs=%t.so --kokkos-tools-args='"-x  y"' b | FileCheck %s --check-prefix=FLAG
// FLAG: argument 0 [{{.*}}loading.c.tmp]
// FLAG-NEXT: argument 1 [-x]
// FLAG-NEXT: argument 2 [y]
// FLAG: 3 arguments left a b

// RUN: env KPAR_TOOLS_LIBS=%t.so KOKKOS_TOOLS_ARGS='p q' %t | FileCheck %s --check-prefix=VARIABLE
// RUN: env KPAR_TOOLS_LIBS=%t.so KPAR_TOOLS_ARGS='p q' KOKKOS_TOOLS_ARGS=r %t | FileCheck %s --check-prefix=VARIABLE
// RUN: %t --kpar-tools-libs=%t.so --kpar-tools-args='p q' | FileCheck %s --check-prefix=VARIABLE
// VARIABLE: argument 0 [p]
// VARIABLE-NEXT: argument 1 [q]

// RUN: %t --kokkos-tools-libs=%t.so --kokkos-tools-help | FileCheck %s --check-prefix=HELP
// HELP: help for {{.*}}loading.c.tmp
// HELP-NEXT: tool: finalize
// HELP-NOT: arguments left

// RUN: not env KPAR_TOOLS_LIBS=absent.so %t 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: kpar: error: cannot load the tool library absent.so: {{.*}}No such file
// RUN: not env KPAR_TOOLS_LIBS=libm.so.6 %t 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: kpar: error: libm.so.6 is no tool library
// RUN: not env KPAR_TOOLS_LIBS=';%t.so' %t 2>&1 | FileCheck %s --check-prefix=NAMELESS
// NAMELESS: kpar: error: the list of tool libraries {{.*}} starts with no name
// RUN: not env KOKKOS_TOOLS_LIBS=a.so KOKKOS_PROFILE_LIBRARY=b.so %t 2>&1 | FileCheck %s --check-prefix=TWO
// TWO: kpar: error: KOKKOS_TOOLS_LIBS and KOKKOS_PROFILE_LIBRARY name different tools
// RUN: not %t --kokkos-tools-lib=a.so 2>&1 | FileCheck %s --check-prefix=MISSPELT
// MISSPELT: kpar: error: unknown argument --kokkos-tools-lib=a.so

#include <kpar.h>
#include <stdio.h>

int main(int argc, char **argv) {
  kpar_initialize(&argc, argv);
  printf("%d arguments left", argc);
  for (char **argument = argv + 1; *argument; argument++) printf(" %s", *argument);
  printf("\n");
  kpar_fence();
  return 0;
}
