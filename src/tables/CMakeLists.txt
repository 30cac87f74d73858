add_layer(tables LINKS mirror kernels absl::strings nlohmann_json::nlohmann_json)
