# Where the S3 module is.
add_link_options(LINKER:-rpath,${PROJECT_BINARY_DIR}/lib/colonnade)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(bench_driver ${sources})
target_link_libraries(bench_driver PRIVATE api absl::strings nlohmann_json::nlohmann_json)
add_subdirectory(cells)
add_subdirectory(cluster)
add_subdirectory(server)
add_subdirectory(serving)
