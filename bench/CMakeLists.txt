file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(bench_driver ${sources})
target_link_libraries(bench_driver PRIVATE api absl::strings nlohmann_json::nlohmann_json)
add_subdirectory(cells)
