add_layer(expr SUBFOLDERS
  LINKS types absl::flat_hash_map absl::flat_hash_set absl::inlined_vector re2::re2
        simdjson::simdjson pugixml::pugixml OpenSSL::Crypto lib::iconv lib::z)
