add_layer(hbase_gateway LINKS service thrift_io)
