add_layer(server LINKS hbase_gateway hiveserver2 http_api remote_host tablespace_rest)
