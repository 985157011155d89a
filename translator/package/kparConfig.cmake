# find_package(kpar): the targets kpar::kparcc and kpar::runtime, and the function kpar_enable.

if(NOT TARGET kpar::runtime)
  get_filename_component(_kpar_root "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_kpar_root "${_kpar_root}/../../.." ABSOLUTE)

  add_executable(kpar::kparcc IMPORTED)
  set_target_properties(kpar::kparcc PROPERTIES IMPORTED_LOCATION "${_kpar_root}/bin/kparcc")

  add_library(kpar::library SHARED IMPORTED)
  set_target_properties(kpar::library PROPERTIES IMPORTED_LOCATION "${_kpar_root}/lib/libkpar.so")

  # OpenMP is for the link alone: when compiling, it would switch on the user's own omp pragmas.
  # The runtime sees heap blocks only as a direct dependency of the program, so it is always kept.
  add_library(kpar::runtime INTERFACE IMPORTED)
  set_target_properties(kpar::runtime PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_kpar_root}/libexec/kpar/include"
    INTERFACE_LINK_LIBRARIES
      "-Wl,--push-state,--no-as-needed;kpar::library;-Wl,--pop-state;-fopenmp")
  # Installing a program removes the run path that CMake gave it, so this one is spelt otherwise.
  if(NOT _kpar_root STREQUAL /usr)
    set_property(TARGET kpar::runtime PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-rpath,${_kpar_root}/lib/.")
  endif()
  unset(_kpar_root)
endif()

# kpar_enable(target [CUDA [sm_90 ...]])
function(kpar_enable target)
  get_target_property(launcher kpar::kparcc IMPORTED_LOCATION)
  set(words ${ARGN})
  list(POP_FRONT words keyword)
  if(keyword STREQUAL "CUDA" AND words)
    list(JOIN words "," architectures)
    list(APPEND launcher --kpar-cuda=${architectures})
  elseif(keyword STREQUAL "CUDA")
    list(APPEND launcher --kpar-cuda)
  elseif(ARGC GREATER 1)
    message(FATAL_ERROR "kpar_enable(${target} ${ARGN}): write kpar_enable(${target}), "
                        "kpar_enable(${target} CUDA) or kpar_enable(${target} CUDA sm_90 ...)")
  endif()

  # A launcher that is already set, such as ccache, goes between kparcc and the compiler.
  get_property(others TARGET ${target} PROPERTY C_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY C_COMPILER_LAUNCHER ${launcher} ${others})

  # Only kparcc can put the runtime in front of an allocator that the target links.
  get_target_property(kparcc kpar::kparcc IMPORTED_LOCATION)
  foreach(language C CXX)
    get_property(others TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY ${language}_LINKER_LAUNCHER ${kparcc} ${others})
  endforeach()

  # Properties, since target_link_libraries would tie the project to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kpar::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES kpar::runtime)
endfunction()
