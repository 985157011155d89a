# A user's project, which takes kpar in one of three ways.
cmake_minimum_required(VERSION 3.21)
project(user C)

include(CheckCCompilerFlag)
check_c_compiler_flag(-Wall HAS_WALL)
check_c_compiler_flag(-fno-such-flag HAS_NONSENSE)
if(NOT HAS_WALL OR HAS_NONSENSE)
  message(FATAL_ERROR "the compiler answered a probe wrongly")
endif()

add_library(total total.c)
add_executable(program calls_total.c)
target_link_libraries(program total)
install(TARGETS program)

if(WAY STREQUAL "runtime")
  find_package(kpar 0.1 REQUIRED)
  target_link_libraries(total PUBLIC kpar::runtime)
elseif(WAY STREQUAL "enable")
  find_package(kpar REQUIRED)
  kpar_enable(total CUDA sm_80 sm_90)
endif()
