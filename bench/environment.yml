name: glossa-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nodejs=22 # Cube and Malloy, from bench/package.json
  - duckdb-cli=1.5.1
  - pip
  - pip:
      - duckdb==1.5.1 # the version that Glossa embeds
      - metricflow==0.214.0
      - neo4j==6.4.1
      - pyyaml==6.0.5
      - tpchgen-cli==4.0.0
      - xlsxwriter==3.3.8
