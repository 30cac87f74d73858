add_layer(tablespace_rest LINKS tablespace_versions service absl::strings)
embed_text(tablespace_rest openapi.json)
