name: glossa-neo4j
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=21
  - maven=3.9
  - openssl # makes the server's certificate
