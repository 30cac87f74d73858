add_layer(formats LINKS scan absl::strings absl::time lib::orc)
