add_layer(hbase_shell LINKS api)
