# The pinned toolchain. ./dev installs it into the user's cache folder.
name: colonnade
channels:
  - conda-forge
dependencies:
  # Build
  - gxx_linux-64=14
  - cmake
  - ninja
  - ccache
  - mold
  - thrift-compiler=0.22
  - nodejs=24
  - patchelf
  # Libraries
  - rocksdb=11.8
  - libduckdb=1.5.1
  - libhwy=1.4
  - libabseil
  - re2
  - fast_float
  - xxhash
  - mimalloc=3
  - zlib
  - libiconv
  - lz4-c
  - libboost-headers
  - fmt
  - cli11
  - nlohmann_json
  - simdjson
  - libedit
  - libthrift=0.22
  - openssl=3
  - orc=2
  - pugixml
  - croaring=4
  - libsqlite=3
  - quickjs
  - libarrow-flight-sql=23
  - libmongoc=1
  - nanobind=2
  # Tests and linters
  - clang-tools=22
  - gtest
  - python=3.11
  - pip
