# kparcc. It links nothing but the C library, so that it starts at once.
add_executable(kparcc
  base.c classify.c compile.c detect.c device.c files.c host.c link.c main.c process.c request.c
  response.c rule.c symbols.c translate.c)
target_compile_definitions(kparcc PRIVATE _GNU_SOURCE KPAR_VERSION="${PROJECT_VERSION}"
                                          KPAR_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_link_libraries(kparcc PRIVATE util)

# The folder that kparcc adds to the include path holds kpar's headers and nothing else.
set(header_links ${PROJECT_BINARY_DIR}/libexec/kpar/include)
file(MAKE_DIRECTORY ${header_links})
foreach(name kpar.h kpar)
  file(CREATE_LINK ../../../include/${name} ${header_links}/${name} SYMBOLIC)
endforeach()
