add_layer(columns LINKS types hwy::hwy hwy::hwy_contrib lib::roaring)
# Highway includes this file again for each instruction set.
set_source_files_properties(bit_unpacking.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
