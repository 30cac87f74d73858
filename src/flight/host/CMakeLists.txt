add_layer(flight_host LINKS hiveserver2)
