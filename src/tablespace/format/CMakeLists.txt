add_layer(tablespace_format LINKS cells scan absl::strings nlohmann_json::nlohmann_json)
