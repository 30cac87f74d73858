add_layer(tables LINKS mirror kernels nlohmann_json::nlohmann_json)
