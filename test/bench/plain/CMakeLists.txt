# Plain loops beside expert CUDA, or beside the same text under OpenMP. Both programs are built with
# the flags that a user would give; `plain_fast` also with -ffast-math.
set(sources kernels variations)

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
  set(is_fast $<STREQUAL:${program},plain_fast>)
  set(flags ${BENCH_HOST_FLAGS} $<${is_fast}:-ffast-math>)
  add_library(${program}_peers OBJECT EXCLUDE_FROM_ALL main.c openmp_kernels.c openmp_variations.c)
  target_include_directories(${program}_peers PRIVATE .)
  target_compile_options(${program}_peers PRIVATE "$<$<COMPILE_LANGUAGE:C>:${flags}>")
  set_source_files_properties(main.c PROPERTIES COMPILE_OPTIONS -fno-fast-math)
  target_compile_definitions(${program}_peers PRIVATE $<${is_fast}:BENCH_FAST_MATH>
    $<$<BOOL:${BENCH_CUDA}>:BENCH_GPU>)
  target_link_libraries(${program}_peers PUBLIC kpar::runtime OpenMP::OpenMP_C)
  if(BENCH_CUDA)
    set(nvcc_flags --extended-lambda --default-stream=per-thread $<${is_fast}:--use_fast_math>)
    target_sources(${program}_peers PRIVATE device.cu peers.cu variation_peers.cu)
    target_compile_options(${program}_peers PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags}>")
    target_link_libraries(${program}_peers PUBLIC CUDA::cublas)
  endif()

  add_executable(${program} EXCLUDE_FROM_ALL kernels.c variations.c)
  target_compile_options(${program} PRIVATE ${flags})
  target_link_libraries(${program} PRIVATE ${program}_peers)
  kpar_enable(${program} ${device})
  add_custom_target(run_${program} COMMAND ${program} USES_TERMINAL)
endforeach()
