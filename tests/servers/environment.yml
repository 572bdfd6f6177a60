name: glossa-servers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - nodejs=22 # for the clients in package.json
  - pip
  - pip:
      - pytest==9.2.0
      - requests==2.34.2
      - mcp==2.4.1
      - snowflake-connector-python==5.4.0
      - snowflake-cortex-agent-sdk==0.0.3
