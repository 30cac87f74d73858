# Loading ORC and protobuf would take a sixth of a short command's time. So the program has that
# layer as a module, which finds the layers below it in the program itself.
add_library(colonnade_orc MODULE module.cc $<TARGET_OBJECTS:orc_io>)
target_include_directories(colonnade_orc PRIVATE
  $<TARGET_PROPERTY:orc_io,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(colonnade_orc PRIVATE fmt::fmt absl::strings absl::time lib::orc)
# Or its own functions would resolve to their stand-ins.
target_link_options(colonnade_orc PRIVATE LINKER:-Bsymbolic-functions)
place_as_module(colonnade_orc)
# A server that outlives an upgrade must not load the next version's.
set_target_properties(colonnade_orc PROPERTIES OUTPUT_NAME colonnade_orc-${PROJECT_VERSION})
add_dependencies(colonnade colonnade_orc)

add_library(orc_stand_ins OBJECT stand_ins.cc)
target_link_libraries(orc_stand_ins PRIVATE formats)
target_compile_definitions(orc_stand_ins PRIVATE ORC_MODULE="$<TARGET_FILE_NAME:colonnade_orc>")
target_link_libraries(colonnade PRIVATE orc_stand_ins)
target_link_options(colonnade PRIVATE LINKER:--export-dynamic-symbol=*9colonnade*)
# The module may call what the program itself does not.
set_property(TARGET colonnade PROPERTY LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE base types formats)
