file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(grid_driver ${sources})
target_include_directories(grid_driver PRIVATE ..)
target_link_libraries(grid_driver PRIVATE remote_client tablespace_sqlite absl::strings lib::sqlite3
                      nlohmann_json::nlohmann_json)
