add_layer(base LINKS Threads::Threads lib::mimalloc lib::xxhash ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(checksum_avx2.cc PROPERTIES
    COMPILE_OPTIONS -mavx2 SKIP_PRECOMPILE_HEADERS ON)
endif()
set_source_files_properties(version.cc PROPERTIES COMPILE_DEFINITIONS VERSION="${PROJECT_VERSION}")
