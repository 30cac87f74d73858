add_thrift(thrift1_wire hbase1.thrift)
add_layer(hbase_thrift1 LINKS hbase_core thrift1_wire)
