add_layer(hql LINKS hql_schema api load absl::flat_hash_map absl::strings)
