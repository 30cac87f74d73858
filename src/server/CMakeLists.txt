add_layer(server
  LINKS console flight_host hbase_gateway hiveserver2 http_api remote_host tablespace_rest)
# Whoever links the server needs the module that it loads.
add_dependencies(server colonnade_flight)
