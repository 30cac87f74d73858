find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(RocksDB CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_program(THRIFT_COMPILER thrift REQUIRED)

# Defines lib::NAME for a library whose package has no usable CMake configuration.
function(import_library name header)
  find_library(${name}_LIBRARY ${name} PATH_SUFFIXES ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(lib::${name} UNKNOWN IMPORTED)
  set_target_properties(lib::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

import_library(arrow arrow/api.h)
import_library(arrow_flight arrow/flight/api.h)
import_library(arrow_flight_sql arrow/flight/sql/server.h)
import_library(duckdb duckdb.hpp)
import_library(edit histedit.h)
import_library(iconv iconv.h)
import_library(lz4 lz4.h)
import_library(mimalloc mimalloc.h)
import_library(orc orc/OrcFile.hh)
import_library(quickjs quickjs/quickjs.h)
import_library(roaring roaring/roaring.h)
import_library(sqlite3 sqlite3.h)
import_library(thrift thrift/Thrift.h)
import_library(xxhash xxhash.h)
import_library(z zlib.h)

# Linked in, RocksDB calls itself and reads its thread-locals directly, and the loader has 16,000
# fewer symbols to find. The sanitizers' rules know it only as a shared library.
add_library(lib::rocksdb INTERFACE IMPORTED)
target_link_libraries(lib::rocksdb INTERFACE
  $<IF:$<CONFIG:Release>,RocksDB::rocksdb,RocksDB::rocksdb-shared>)
