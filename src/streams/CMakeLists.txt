add_layer(streams LINKS tables filters absl::strings OpenSSL::Crypto)
