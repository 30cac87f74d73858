add_layer(shells LINKS hql hbase_shell)
