add_thrift(thrift2_wire hbase2.thrift)
add_layer(hbase_thrift2 LINKS hbase_core thrift2_wire)
