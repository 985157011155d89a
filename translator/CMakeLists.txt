add_subdirectory(driver)

find_program(KPAR_LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config)
if(KPAR_LLVM_CONFIG)
  execute_process(COMMAND ${KPAR_LLVM_CONFIG} --version --includedir --libdir --has-rtti
                  OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" llvm "${llvm}")
  list(POP_FRONT llvm llvm_version llvm_includes llvm_libraries llvm_rtti)
endif()
if(NOT llvm_version MATCHES "^(19|2[0-2])\\.")
  message(FATAL_ERROR "kpar needs LLVM 19, 20, 21 or 22. Run ./bootstrap, or set KPAR_LLVM_CONFIG to its llvm-config.")
endif()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
# These follow llvm-config, which may have changed.
foreach(found KPAR_CLANG_INCLUDES KPAR_CLANG_LIBRARY KPAR_LLVM_LIBRARY)
  unset(${found} CACHE)
endforeach()
find_path(KPAR_CLANG_INCLUDES clang/Tooling/Tooling.h PATHS ${llvm_includes} NO_DEFAULT_PATH REQUIRED)

# Loading LLVM's shared libraries is a tenth of a small file's compile time. Some systems have no others.
if(EXISTS ${llvm_libraries}/libclangTooling.a AND EXISTS ${llvm_libraries}/libLLVMSupport.a)
  # Each before those that it uses.
  set(clang_libraries Tooling Frontend Driver Options Parse Serialization Sema APINotes Edit
                      AnalysisLifetimeSafety Analysis ASTMatchers AST Lex Basic Support)
  if(llvm_major LESS 22)
    list(REMOVE_ITEM clang_libraries Options AnalysisLifetimeSafety)
  endif()
  list(TRANSFORM clang_libraries REPLACE ".+" "${llvm_libraries}/libclang\\0.a")
  execute_process(COMMAND ${KPAR_LLVM_CONFIG} --link-static --libfiles frontendopenmp frontendhlsl option windowsdriver
                  OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(archives UNIX_COMMAND "${archives}")
  # GCC brings these two libraries as well.
  list(APPEND clang_libraries ${archives} -l:libzstd.so.1 -l:libz.so.1 -Wl,--gc-sections)
else()
  find_library(KPAR_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.${llvm_major}.1 PATHS ${llvm_libraries} NO_DEFAULT_PATH REQUIRED)
  find_library(KPAR_LLVM_LIBRARY NAMES LLVM-${llvm_major} LLVM PATHS ${llvm_libraries} NO_DEFAULT_PATH REQUIRED)
  set(clang_libraries ${KPAR_CLANG_LIBRARY} ${KPAR_LLVM_LIBRARY})
endif()
# A prefix such as conda's also holds another iconv.h, which then hides the C library's.
if(EXISTS ${llvm_includes}/iconv.h AND EXISTS ${llvm_libraries}/libiconv.so)
  list(APPEND clang_libraries ${llvm_libraries}/libiconv.so)
endif()

# The host output is already preprocessed, so the emitter pastes this header into it.
set(launch_header ${PROJECT_SOURCE_DIR}/include/kpar/launch.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${launch_header})
file(READ ${launch_header} launch_bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," launch_bytes ${launch_bytes})
file(CONFIGURE OUTPUT launch_header.c CONTENT "const char launch_header[] = {${launch_bytes}0};\n")

find_path(KPAR_ISL_INCLUDES isl/set.h REQUIRED)
# GCC brings the library itself, even where only the headers could be unpacked.
find_library(KPAR_ISL_LIBRARY NAMES libisl.so.23 isl REQUIRED)

# All that never sees Clang.
file(GLOB compiler_sources CONFIGURE_DEPENDS support/*.c language/*.c ir/*.c analysis/*.c check/*.c rewrite/*.c
                                             passes/*.c optimise/*.c emit/*.c)
add_library(kpar-compiler STATIC ${compiler_sources} ${CMAKE_CURRENT_BINARY_DIR}/launch_header.c)
target_include_directories(kpar-compiler SYSTEM PRIVATE ${KPAR_ISL_INCLUDES})
target_include_directories(kpar-compiler PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kpar-compiler PUBLIC ${KPAR_ISL_LIBRARY})

file(GLOB frontend_sources CONFIGURE_DEPENDS clang/*.cpp)
add_library(kpar-frontend STATIC ${frontend_sources})
target_include_directories(kpar-frontend SYSTEM PRIVATE ${KPAR_CLANG_INCLUDES})
target_link_libraries(kpar-frontend PUBLIC kpar-compiler ${clang_libraries})
# Each file would compile the same templates of Clang's again. The lint takes its flags from parse.cpp.
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set_target_properties(kpar-frontend PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  set_source_files_properties(clang/parse.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_precompile_headers(kpar-frontend PRIVATE clang/libraries.h)
# Nearly all of its time goes to Clang's libraries, so more optimisation would only slow the build.
target_compile_options(kpar-frontend PRIVATE -fno-exceptions $<$<NOT:$<BOOL:${llvm_rtti}>>:-fno-rtti>
                                             $<$<NOT:$<CONFIG:Debug>>:-O1>)

add_executable(kpar-translate main.c pipeline.c)
target_link_libraries(kpar-translate PRIVATE kpar-frontend pthread)
# CMake would pad a build path of its own with an empty entry, which means the working folder.
set_target_properties(kpar-translate PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/kpar
  INSTALL_RPATH ${llvm_libraries} BUILD_WITH_INSTALL_RPATH ON)
# An RPATH, unlike a RUNPATH, also serves what LLVM needs, which may lie beside a private LLVM.
target_link_options(kpar-translate PRIVATE LINKER:--disable-new-dtags)
