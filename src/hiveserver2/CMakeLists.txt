add_thrift(hive_wire hive.thrift)
add_layer(hiveserver2 LINKS service thrift_io hive_wire re2::re2)
