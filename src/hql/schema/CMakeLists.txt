add_layer(hql_schema LINKS hql_parse absl::strings)
