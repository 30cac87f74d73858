add_layer(net LINKS base absl::strings lib::z OpenSSL::SSL)
