# What an installation holds, and the Debian package of it. The folders are fixed, not those of
# GNUInstallDirs, since kparcc finds its parts relative to itself.

include(CMakePackageConfigHelpers)
set(package_files ${PROJECT_BINARY_DIR}/lib/cmake/kpar)
configure_file(kparConfig.cmake ${package_files}/kparConfig.cmake COPYONLY)
write_basic_package_version_file(${package_files}/kparConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
configure_file(kpar.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/kpar.pc @ONLY)

# Inside another project, the package's targets stand for what is about to be built. That project's
# installation gets only the runtime.
if(NOT is_top_level)
  include(${package_files}/kparConfig.cmake)
  set_target_properties(kpar::kparcc kpar::library kpar::runtime PROPERTIES IMPORTED_GLOBAL ON)
  set_target_properties(kpar::runtime PROPERTIES
                        INTERFACE_LINK_OPTIONS "LINKER:-rpath,${CMAKE_INSTALL_PREFIX}/lib")
  add_dependencies(kpar::runtime kparcc)
  install(TARGETS kpar LIBRARY DESTINATION lib)
  return()
endif()

install(TARGETS kparcc kpar RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS kpar-translate kpar-for-linking DESTINATION libexec/kpar)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/libexec/kpar/include DESTINATION libexec/kpar)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig
        DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/docs/kparcc.1 DESTINATION share/man/man1)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/kpar PATTERN kparcc.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kpar developers")
set(CPACK_PACKAGE_DESCRIPTION
    "kparcc stands in for cc, and runs loops marked with #pragma kpar on OpenMP or CUDA.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libgomp1, libc6-dev, binutils")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++") # for nvcc
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nvidia-cuda-toolkit, clang, libomp-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
