add_layer(base LINKS Threads::Threads lib::xxhash)
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS VERSION="${PROJECT_VERSION}")
