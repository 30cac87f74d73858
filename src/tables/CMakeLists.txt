add_layer(tables LINKS cells scan nlohmann_json::nlohmann_json)
