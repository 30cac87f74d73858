add_layer(hbase_import LINKS hbase_rules thrift_io thrift1_wire)
