cmake_minimum_required(VERSION 3.20)
project(kpar VERSION 0.1.0 DESCRIPTION "Kokkos for C, as a compiler" LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(KPAR_WERROR "Treat warnings in kpar's own code as errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${KPAR_WERROR}>:-Werror>)

# The build folder has the layout of an installation, so kparcc finds its parts the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

add_subdirectory(runtime)
add_subdirectory(translator)
add_subdirectory(translator/package)
add_subdirectory(test)
