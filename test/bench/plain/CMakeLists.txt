# Plain loops beside expert CUDA, or beside the same text under OpenMP. Both programs are built with
# the flags that a user would give; `plain_fast` also with -ffast-math.
set(sources kernels variations)

add_library(plain_support OBJECT main.c)
target_link_libraries(plain_support PUBLIC kpar::runtime OpenMP::OpenMP_C)
if(BENCH_CUDA)
  target_sources(plain_support PRIVATE device.cu peers.cu variation_peers.cu)
  target_compile_definitions(plain_support PRIVATE BENCH_GPU)
  target_compile_options(plain_support PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--default-stream=per-thread>")
  target_link_libraries(plain_support PUBLIC CUDA::cublas)
endif()

foreach(name ${sources})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.c)
  file(READ ${name}.c text)
  string(REPLACE "kpar parallel_reduce" "omp parallel for reduction" text "${text}")
  string(REPLACE "kpar parallel_for" "omp parallel for" text "${text}")
  string(REPLACE "kpar atomic" "omp atomic" text "${text}")
  string(REPLACE "kernel ${name}[]" "kernel openmp_${name}[]" text "${text}")
  # What kpar makes private by itself.
  string(REPLACE "k, c;\n#pragma omp parallel for" "k, c;\n#pragma omp parallel for private(i, j, c)" text "${text}")
  file(CONFIGURE OUTPUT openmp_${name}.c CONTENT "${text}" @ONLY)
endforeach()

foreach(program plain plain_fast)
  set(flags ${BENCH_HOST_FLAGS} $<$<STREQUAL:${program},plain_fast>:-ffast-math>)
  add_library(${program}_openmp OBJECT openmp_kernels.c openmp_variations.c)
  target_include_directories(${program}_openmp PRIVATE .)
  target_compile_options(${program}_openmp PRIVATE ${flags})
  target_link_libraries(${program}_openmp PRIVATE OpenMP::OpenMP_C)

  add_executable(${program} EXCLUDE_FROM_ALL kernels.c variations.c)
  set_target_properties(${program}_openmp plain_support PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(${program} PRIVATE ${flags})
  target_link_libraries(${program} PRIVATE plain_support ${program}_openmp)
  kpar_enable(${program} ${device})
endforeach()
