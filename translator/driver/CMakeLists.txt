# kparcc. It links nothing but the C library, so that it starts at once.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kparcc ${sources} ../support/text.c)
target_compile_definitions(kparcc PRIVATE _GNU_SOURCE KPAR_VERSION="${PROJECT_VERSION}"
                                          KPAR_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(kparcc PRIVATE util)
# All that it runs or links, so that building this one target gives a working compiler.
add_dependencies(kparcc kpar-translate kpar kpar-for-linking)

# The folder that kparcc adds to the include path holds kpar's headers and nothing else.
set(header_links ${PROJECT_BINARY_DIR}/libexec/kpar/include)
file(MAKE_DIRECTORY ${header_links})
foreach(name kpar.h kpar)
  file(CREATE_LINK ../../../include/${name} ${header_links}/${name} SYMBOLIC)
endforeach()
