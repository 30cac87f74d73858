add_layer(tablespace_query SUBFOLDERS LINKS tablespace_sqlite absl::cleanup absl::flat_hash_map
          absl::flat_hash_set absl::inlined_vector)
