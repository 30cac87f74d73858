find_package(mongoc-1.0 CONFIG REQUIRED)
add_executable(cluster_driver driver.cc)
target_include_directories(cluster_driver PRIVATE ..)
target_link_libraries(cluster_driver PRIVATE remote_client mongo::mongoc_shared
                      nlohmann_json::nlohmann_json)
