# The tool library with which %same and %ok prove that a kernel was launched.
add_library(witness MODULE witness.c)
set_target_properties(witness PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
