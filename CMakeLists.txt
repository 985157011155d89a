cmake_minimum_required(VERSION 3.20)
project(kpar VERSION 0.1.0 DESCRIPTION "Kokkos for C, as a compiler" LANGUAGES C CXX)

# Inside another project, as by FetchContent, kpar leaves that project's settings alone.
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_EXTENSIONS ON)
if(is_top_level)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

option(KPAR_WERROR "Treat warnings in kpar's own code as errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${KPAR_WERROR}>:-Werror>)

# The build folder has the layout of an installation, so kparcc finds its parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

add_subdirectory(runtime)
add_subdirectory(translator)
add_subdirectory(translator/package)
if(is_top_level)
  add_subdirectory(test)
endif()
