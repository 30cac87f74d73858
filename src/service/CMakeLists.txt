add_layer(service LINKS api net nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson::simdjson)

# embed_text(TARGET FILE) lets the target's sources include "FILE.inc": its text, as a literal.
function(embed_text target file)
  file(READ ${file} text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
