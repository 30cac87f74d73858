add_layer(cli LINKS api hbase_shell CLI11::CLI11 lib::edit)
