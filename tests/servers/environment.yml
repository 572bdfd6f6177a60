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
      - playwright==1.66.1 # drives the Chromium of the machine
      - onnxruntime==1.24.2
      - tokenizers==0.22.2
      - huggingface-hub==0.36.0
      - openpyxl==3.1.5
      - xlsxwriter==3.2.9
      - mcp==1.30.0
      - snowflake-connector-python==4.8.1
      - snowflake-cortex-agent-sdk==0.0.3 # needs mcp below 2 and the connector below 5
      - altair==5.5.0 # the last with Vega-Lite 5's schema
      - vl-convert-python==1.9.0.post1
