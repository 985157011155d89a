# The stand-in GPU: an nvcc, a libcuda.so.1 and the process that plays the device.
# driver/call.c describes it.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_package(Threads REQUIRED)
add_compile_definitions(_GNU_SOURCE)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# A library, so that linking an image can tell what is undefined.
add_library(standin-machine SHARED
  device/block.c device/fault.c device/fiber.c device/services.c device/warp.c)
# The fortified longjmp refuses to change stacks, and so does a shadow stack.
target_compile_options(standin-machine PRIVATE -O2 -U_FORTIFY_SOURCE -fcf-protection=none
                       -fno-semantic-interposition)

add_executable(standin-device device/main.c device/module.c)
target_link_libraries(standin-device PRIVATE standin-machine Threads::Threads ${CMAKE_DL_LIBS})

add_library(standin SHARED
  driver/call.c driver/channel.c driver/context.c driver/graph.c driver/link.c driver/memory.c driver/module.c
  driver/stream.c)
set_target_properties(standin PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET hidden)
target_include_directories(standin PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_compile_definitions(standin PRIVATE STANDIN_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(standin PRIVATE Threads::Threads)
add_dependencies(standin standin-device)

# Not a version manager's wrapper, which is slow and needs its environment.
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import sys; print(sys.executable)"
                OUTPUT_VARIABLE python OUTPUT_STRIP_TRAILING_WHITESPACE)
# Tests replace this variable, which a Python outside the system's folders may need.
set(library_path "$ENV{LD_LIBRARY_PATH}")
configure_file(compiler/nvcc.in nvcc @ONLY)
