add_layer(cells LINKS store absl::cleanup)
