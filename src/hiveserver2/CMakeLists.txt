add_layer(hiveserver2 LINKS service thrift_io)
