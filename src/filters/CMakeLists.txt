add_layer(filters LINKS cells absl::strings re2::re2)
