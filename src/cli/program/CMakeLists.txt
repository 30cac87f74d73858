file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(colonnade ${sources})
target_link_libraries(colonnade PRIVATE cli CLI11::CLI11)
# Optimising the argument parser would triple its compile time to save microseconds.
target_compile_options(colonnade PRIVATE -O1)

# The loader looks for each symbol in one library after another, so those that have most go first.
# That saves a fifth of a start. A sanitizer's own library has to be the first.
set(most_searched $<TARGET_FILE:lib::duckdb> -lstdc++)
list(JOIN most_searched "," most_searched)
target_link_options(colonnade PRIVATE
  "$<$<CONFIG:Release>:LINKER:--push-state,--no-as-needed,${most_searched},--pop-state>")

add_subdirectory(orc_on_demand)
