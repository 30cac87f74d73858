add_layer(hql_parse LINKS filters sql_parse absl::flat_hash_map absl::strings absl::time)
