add_layer(thrift_io LINKS net lib::thrift)
# libthrift's templates hold any byte as a TType, and only then refuse those that are none.
target_compile_options(thrift_io PRIVATE -fno-sanitize=enum)
