add_layer(hbase_rest LINKS hbase_core nlohmann_json::nlohmann_json)
