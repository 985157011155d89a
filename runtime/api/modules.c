/* What the constructor and the destructor of each translated file call. */
#include "objects/modules.h"

#include "api/life.h"
#include "coherence/residence.h"
#include "core/backend.h"
#include "core/lock.h"
#include "gpu/programs.h"
#include "launch/steps.h"
#include "support/error.h"

void kpar_module_register(struct kpar_module *module) {
  kpar_modules_add(module);
  if (module->image) kpar_track_heap_if_needed();
}

void kpar_module_unregister(struct kpar_module *module) {
  /* A module of another version was refused, and has another layout. */
  if (module->abi != KPAR_ABI) return;
  /* At exit the file stays mapped, and a later destructor may still run its kernels. */
  if (!module->state || kpar_exiting() || kpar_memory_held()) return;
  kpar_memory_lock((struct kpar_task){.call = "dlclose"});
  kpar_residence_recheck();
  if (kpar_on_gpu()) kpar_programs_unload(module);
  kpar_modules_remove(module);
  kpar_layouts_forget();
  kpar_cache_forget();
  kpar_memory_unlock();
}
