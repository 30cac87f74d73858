file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(serving_driver ${sources})
target_link_libraries(serving_driver PRIVATE tablespace_rest tablespace_query)
