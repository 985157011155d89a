# libkpar.so. It links no OpenMP runtime and no CUDA library.
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB wrappers CONFIGURE_DEPENDS wrappers/*.c)
add_library(kpar SHARED ${sources})
target_include_directories(kpar PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(kpar PRIVATE _GNU_SOURCE KPAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(kpar PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)

# Only what the public headers declare is exported: interface.h says so before every source.
set_target_properties(kpar PROPERTIES C_VISIBILITY_PRESET hidden)
target_compile_options(kpar PRIVATE "SHELL:-include \"${CMAKE_CURRENT_SOURCE_DIR}/interface.h\"")

# malloc and kpar_begin take nanoseconds: no look-up of thread-local variables, and no detours.
target_compile_options(kpar PRIVATE -ftls-model=initial-exec -fno-plt)

# Some wrappers must end in a jump, so that dlopen and the like see their real caller.
set_source_files_properties(${wrappers} PROPERTIES COMPILE_OPTIONS "-O2;-foptimize-sibling-calls")

# The library stays loaded, since exit handlers and thread destructors point into it.
target_link_options(kpar PRIVATE LINKER:-z,nodelete)

# What kparcc shows the linker: the same library without its wrappers. The runtime comes first in a
# link, where they would keep a program's own `select` or `MPI_Send` from being taken from an archive.
add_library(kpar-for-linking SHARED "$<FILTER:$<TARGET_OBJECTS:kpar>,EXCLUDE,/wrappers/>")
target_link_libraries(kpar-for-linking PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(kpar-for-linking PROPERTIES OUTPUT_NAME kpar LINKER_LANGUAGE C
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/kpar)
