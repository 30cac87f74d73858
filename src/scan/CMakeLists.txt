add_layer(scan LINKS columns expr hwy::hwy)
# Highway includes this file again for each instruction set.
set_source_files_properties(selection.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
