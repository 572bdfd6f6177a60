name: glossa-engines
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql=18
  - trino-server=434
  - openjdk=17
  - openssl
