add_layer(net LINKS base absl::strings OpenSSL::SSL)
