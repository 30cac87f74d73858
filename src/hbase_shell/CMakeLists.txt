add_layer(hbase_shell LINKS tables filters sql_parse absl::strings absl::time re2::re2)
