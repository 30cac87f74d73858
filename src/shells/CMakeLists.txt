add_layer(shells LINKS hql hbase_shell load absl::strings absl::time)
