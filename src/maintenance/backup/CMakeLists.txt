add_layer(maintenance_backup LINKS maintenance_moment s3 absl::strings lib::lz4 OpenSSL::Crypto)
