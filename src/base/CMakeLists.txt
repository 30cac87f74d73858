add_layer(base LINKS Threads::Threads lib::xxhash)
