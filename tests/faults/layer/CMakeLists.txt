add_library(faulty_layer MODULE layer.cc libc_calls.cc)
target_link_libraries(faulty_layer PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# It defines the functions that fortified headers would, and runs before a sanitizer has started.
target_compile_options(faulty_layer PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_options(faulty_layer PRIVATE -fno-sanitize=all)
# TSan opens files while it reports, and would deadlock in the program's copy of a template.
target_link_options(faulty_layer PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL,-Bsymbolic)
set_target_properties(faulty_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
