add_layer(formats LINKS scan absl::strings)
