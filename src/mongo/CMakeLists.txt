find_package(mongoc-1.0 CONFIG REQUIRED)
add_layer(mongo LINKS store)
target_link_libraries(mongo PRIVATE mongo::mongoc_shared absl::flat_hash_map)
