import_library(iconv iconv.h)
add_layer(expr LINKS types absl::flat_hash_map absl::flat_hash_set absl::inlined_vector re2::re2 simdjson::simdjson
  pugixml::pugixml OpenSSL::Crypto lib::iconv lib::z)

# The functions, by subject. They are defined through one another, so they share the library.
file(GLOB functions CONFIGURE_DEPENDS */*.cc)
target_sources(expr PRIVATE ${functions})
