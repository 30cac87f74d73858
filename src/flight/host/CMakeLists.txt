add_layer(flight_host LINKS hiveserver2 ${CMAKE_DL_LIBS})
