add_layer(s3 LINKS base ${CMAKE_DL_LIBS})
add_subdirectory(module)
