# libkpar.so. It links no OpenMP runtime and no CUDA library.
find_package(Threads REQUIRED)

add_library(kpar SHARED
  backend.c data.c error.c kernels.c life.c modules.c settings.c
  support/bytes.c support/dictionary.c support/list.c support/quote.c support/ranges.c
  support/text.c
  memory/allocations.c memory/arguments.c memory/blocks.c memory/claims.c memory/copy.c
  memory/frame.c memory/heap.c memory/host_kernels.c memory/kept.c memory/layout.c memory/lock.c
  memory/mappings.c memory/memos.c memory/mirrors.c memory/objects.c memory/patches.c
  memory/placement.c memory/residence.c memory/shipment.c memory/transfer.c memory/walk.c
  openmp/backend.c openmp/workers.c
  cuda/driver.c cuda/faults.c cuda/gpu.c cuda/launch.c cuda/marks.c cuda/plan.c cuda/plan_scratch.c
  cuda/pool.c cuda/programs.c cuda/reports.c cuda/staging.c)
target_include_directories(kpar PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(kpar PRIVATE _GNU_SOURCE KPAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(kpar PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)

# Only what the public headers declare is exported: interface.h says so before every source.
set_target_properties(kpar PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_options(kpar PRIVATE "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/interface.h\"")

# malloc and kpar_begin take nanoseconds: no look-up of thread-local variables, and no detours.
target_compile_options(kpar PRIVATE -ftls-model=initial-exec -fno-plt)

# The library stays loaded, since exit handlers and thread destructors point into it.
target_link_options(kpar PRIVATE LINKER:-z,nodelete)

add_subdirectory(profiler)
add_subdirectory(tools)
add_subdirectory(tuner)
add_subdirectory(views)
