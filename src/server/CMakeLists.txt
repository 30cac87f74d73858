add_layer(server LINKS hbase_gateway hiveserver2 remote_host)
