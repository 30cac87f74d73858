add_layer(cli LINKS server remote_maintenance hbase_import tablespace_client tablespace_generate
  absl::strings absl::time lib::edit)
add_subdirectory(program)
