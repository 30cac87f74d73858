file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(colonnade ${sources})
target_link_libraries(colonnade PRIVATE cli CLI11::CLI11)
# Optimising the argument parser would triple its compile time to save microseconds.
target_compile_options(colonnade PRIVATE -O1)
