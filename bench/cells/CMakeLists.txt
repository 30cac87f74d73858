file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(cells_driver ${sources})
target_include_directories(cells_driver PRIVATE ..)
target_link_libraries(cells_driver PRIVATE remote_client absl::random_distributions absl::strings
                      lib::rocksdb lib::sqlite3 nlohmann_json::nlohmann_json)
