add_layer(store LINKS base lib::rocksdb)
