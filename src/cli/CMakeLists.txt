add_layer(cli LINKS server remote_shells hbase_import absl::strings lib::edit)
add_subdirectory(program)
