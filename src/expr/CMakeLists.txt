add_layer(expr LINKS types absl::flat_hash_map absl::flat_hash_set absl::time re2::re2)
