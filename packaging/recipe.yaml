# `./dev package` builds the program, stages it with `cmake --install`, and has this recipe wrap it.
package:
  name: glossa
  version: ${{ env.get("GLOSSA_VERSION") }}

source:
  path: ${{ env.get("GLOSSA_STAGE") }}
  use_gitignore: false

build:
  # Installers cache a package by its name, so two programs must never share one.
  string: h${{ env.get("GLOSSA_DIGEST") }}_0
  script: cp -R bin share "$PREFIX"
  dynamic_linking:
    overlinking_behavior: error
    missing_dso_allowlist: [libc.so.6, libm.so.6, "ld-linux-*"] # glibc

requirements:
  # Each is pinned to the version in the build's environment, and says itself which later ones can stand in for it.
  host:
    - fmt
    - libcurl
    - libdeflate
    - libduckdb
    - libedit
    - libexpat
    - libiconv
    - libpq
    - libsodium
    - libsqlite
    - libutf8proc
    - libzip
    - openssl
    - simdjson
    - xxhash
    - yaml-cpp
    - libgcc
    - libstdcxx
  run:
    - __glibc >=${{ sysroot }}
    - libgcc >=${{ libgcc }}
    - libstdcxx >=${{ libstdcxx }}
    - libexpat >=${{ libexpat }},<3
    - onnxruntime-cpp >=${{ onnxruntime_cpp }},<2 *cpu # loaded on first use
    - tzdata

about:
  summary: Answers a business question with the number, its approved definition and the SQL
  license: Apache-2.0
  license_file: LICENSE
