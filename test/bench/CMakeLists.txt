# The benchmarks: a project of its own, so that it uses kpar as a user's does, and each build folder
# can have its own Kokkos. Inside kpar's build, the target `bench` builds and runs it.
cmake_minimum_required(VERSION 3.20)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(KPAR_BENCH_OPTIONS "" CACHE STRING "Options for configuring the benchmarks, as a list")
  add_custom_target(bench
    COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR} -B programs
            -Dkpar_DIR=${PROJECT_BINARY_DIR}/lib/cmake/kpar ${KPAR_BENCH_OPTIONS}
    COMMAND ${CMAKE_COMMAND} --build programs --target run
    USES_TERMINAL VERBATIM)
  add_dependencies(bench kparcc kpar kpar-translate)
  return()
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos requires
project(kpar-bench LANGUAGES C CXX)
find_package(kpar REQUIRED)
find_package(OpenMP REQUIRED)
if(Kokkos_ROOT)
  find_package(Kokkos 4.6 REQUIRED)
endif()

set(BENCH_CUDA "" CACHE STRING "Measure a GPU of this architecture, such as 90, and not the host")
set(BENCH_HOST_FLAGS -mavx2 -mfma CACHE STRING "For every side's host code, as a list")
# What kparcc adds by itself, the peers get too.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND BENCH_HOST_FLAGS -falign-loops=64 -fversion-loops-for-strides)
  if(-mavx2 IN_LIST BENCH_HOST_FLAGS)
    list(APPEND BENCH_HOST_FLAGS -mmove-max=256 -mstore-max=256)
  endif()
endif()
if(Kokkos_FOUND AND ((BENCH_CUDA AND NOT Kokkos_ENABLE_CUDA) OR
                     (NOT BENCH_CUDA AND (Kokkos_ENABLE_CUDA OR NOT Kokkos_ENABLE_OPENMP))))
  message(FATAL_ERROR "Kokkos must be built for CUDA if BENCH_CUDA is set, else for OpenMP alone")
endif()
if(BENCH_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES ${BENCH_CUDA})
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(device CUDA sm_${BENCH_CUDA})
  # nvcc fuses multiply and add for the other sides, and for kpar only if the host compiler may.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-ffp-contract=fast>)
else()
  add_compile_options(${BENCH_HOST_FLAGS})
endif()
link_libraries(m)

add_library(annotated OBJECT kpar_side.c problems.c rows.c)
kpar_enable(annotated ${device})

add_executable(bench main.c measure.c)
target_link_libraries(bench PRIVATE annotated)
add_custom_target(run COMMAND bench --csv=bench.csv USES_TERMINAL)

if(BENCH_CUDA)
  target_sources(bench PRIVATE cuda_side.cu cub_side.cu)
  target_compile_options(bench PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
  target_compile_definitions(bench PRIVATE BENCH_GPU)
  add_executable(device_memory device_memory.c)
  target_link_libraries(device_memory PRIVATE annotated CUDA::cudart_static)
  add_custom_command(TARGET run POST_BUILD COMMAND device_memory)
  add_dependencies(run device_memory)
else()
  # Without the launcher, kpar_side.c is the serial side.
  target_sources(bench PRIVATE kpar_side.c openmp_side.c)
  set_source_files_properties(openmp_side.c PROPERTIES COMPILE_OPTIONS ${OpenMP_C_FLAGS})
endif()

if(Kokkos_FOUND)
  add_library(kokkos_side STATIC kokkos_side.cpp)
  target_link_libraries(kokkos_side PRIVATE Kokkos::kokkos)
  target_link_libraries(bench PRIVATE kokkos_side)
  target_compile_definitions(bench PRIVATE BENCH_KOKKOS)
endif()

foreach(program dependence_checks hook_overhead launch_overhead malloc_tracking residence views)
  add_executable(${program} ${program}.c)
  kpar_enable(${program} ${device})
endforeach()

add_subdirectory(plain)
