name: glossa
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Build
  - clang-22=22.1.5
  - gxx=15 # its standard library and system root
  - cmake=4
  - ninja=1.13
  - ccache=4
  - mold=2.40
  - nodejs=22 # npm fetches duckdb.h
  # Libraries
  - libduckdb=1.5.1
  - libsqlite=3.54
  - simdjson=4
  - yaml-cpp=0.8
  - nlohmann_json=3.12
  - libutf8proc=2.11
  - fmt=12
  - cli11=2.7
  - libedit=3.1
  - xxhash=0.8
  - libboost-headers=1.91
  - openssl=3
  - libcurl=8
  - libpq=18
  - libsodium=1.0
  - onnxruntime-cpp=1.24=*cpu
  - expat=2
  - libzip=1
  - libiconv=1
  - libdeflate=1
  # Tests
  - gtest=1.18
