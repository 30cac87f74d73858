add_layer(tablespace_versions LINKS tables tablespace_query net absl::strings)
