// The runtime refuses such an object, and reads nothing else of its layout, not even at exit.
// RUN: %kparcc %s -o %t && not %t 2>&1 | FileCheck %s
// CHECK: kpar: error: old.c was compiled for version 1 {{.*}} compile it again
#include <kpar/launch.h>

static struct kpar_module module = {.abi = 1, .file = "old.c", .state = &module};

__attribute__((destructor)) static void unload(void) { kpar_module_unregister(&module); }

int main(void) { kpar_module_register(&module); }
