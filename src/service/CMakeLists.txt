add_layer(service LINKS api net nlohmann_json::nlohmann_json OpenSSL::Crypto)
