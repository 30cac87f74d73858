add_layer(hbase_shell LINKS tables sql_parse absl::strings re2::re2)
