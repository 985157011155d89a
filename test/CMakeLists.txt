# The test suite: `check` runs it, and `gpu-bundle` packs its programs for a machine with a GPU.

execute_process(COMMAND ${KPAR_LLVM_CONFIG} --prefix
                OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(Python3 3.9 COMPONENTS Interpreter)
find_program(KPAR_LIT NAMES lit.py lit llvm-lit HINTS ${llvm_prefix} PATH_SUFFIXES build/utils/lit bin)
find_program(KPAR_FILECHECK FileCheck HINTS ${llvm_prefix} PATH_SUFFIXES bin)
if(NOT Python3_FOUND OR NOT KPAR_LIT OR NOT KPAR_FILECHECK)
  message(STATUS "kpar: no tests, since they need Python 3, lit and FileCheck (llvm-19-tools)")
  return()
endif()

# A folder of tests has a CMakeLists.txt only if it builds programs of its own.
set(test_targets kparcc kpar kpar-translate)
file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS test_lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
  if(NOT folder MATCHES "/bench$")
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    list(APPEND test_targets ${targets})
  endif()
endforeach()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
file(CREATE_LINK ${KPAR_LIT} ${PROJECT_BINARY_DIR}/lit SYMBOLIC)

set(KPAR_BUNDLE_ARCH sm_90 CACHE STRING "The GPU architectures of the gpu-bundle target")
add_custom_target(check
  COMMAND Python3::Interpreter ${KPAR_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL VERBATIM)
add_custom_target(gpu-bundle
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/support/bundle.py
          --lit ${KPAR_LIT} --build ${PROJECT_BINARY_DIR} --arch ${KPAR_BUNDLE_ARCH}
  USES_TERMINAL VERBATIM)
add_dependencies(check ${test_targets})
add_dependencies(gpu-bundle ${test_targets})
