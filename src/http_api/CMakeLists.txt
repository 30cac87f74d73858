add_layer(http_api LINKS service shells nlohmann_json::nlohmann_json)
embed_text(http_api openapi.json)
