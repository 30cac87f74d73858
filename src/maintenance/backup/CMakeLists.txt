add_layer(maintenance_backup LINKS maintenance_moment absl::strings lib::lz4 OpenSSL::Crypto)
