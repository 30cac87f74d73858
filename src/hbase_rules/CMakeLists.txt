add_layer(hbase_rules LINKS filters absl::strings)
