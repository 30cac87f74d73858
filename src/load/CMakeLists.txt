add_layer(load LINKS tables duck lib::z simdjson::simdjson)
