add_layer(hbase_core LINKS service hbase_rules absl::flat_hash_map absl::function_ref)
