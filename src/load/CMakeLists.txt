add_layer(load LINKS tables duck orc_io absl::flat_hash_map absl::strings hwy::hwy lib::iconv
  lib::z simdjson::simdjson)
