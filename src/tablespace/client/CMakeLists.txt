add_layer(tablespace_client LINKS tablespace_rest remote_client absl::strings)
