add_layer(hbase_shell LINKS tables hbase_rules sql_parse absl::strings absl::time re2::re2)
