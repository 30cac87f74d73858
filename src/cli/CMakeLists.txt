add_layer(cli LINKS server remote_shells hbase_import tablespace_client tablespace_generate
  absl::strings lib::edit)
add_subdirectory(program)
