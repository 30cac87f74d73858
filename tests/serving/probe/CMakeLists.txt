add_executable(serving_probe probe.cc)
target_link_libraries(serving_probe PRIVATE tablespace_query)
target_compile_options(serving_probe PRIVATE -O0)
