add_layer(node LINKS tablespace_versions mongo absl::strings)
