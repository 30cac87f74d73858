add_layer(thrift_io LINKS net lib::thrift)
