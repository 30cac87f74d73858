add_layer(remote_client LINKS remote_wire api absl::strings re2::re2)
