add_layer(tables SUBFOLDERS LINKS mirror kernels absl::strings nlohmann_json::nlohmann_json)
