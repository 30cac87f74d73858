add_layer(load LINKS tables duck absl::flat_hash_map absl::strings hwy::hwy lib::iconv lib::z
  simdjson::simdjson)
