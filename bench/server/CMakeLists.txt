file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(server_driver ${sources})
target_include_directories(server_driver PRIVATE ..)
target_link_libraries(server_driver PRIVATE thrift_io thrift1_wire nlohmann_json::nlohmann_json)
