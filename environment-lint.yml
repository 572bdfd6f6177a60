name: glossa-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-22=22.1.5 # as in environment.yml, since clang-tidy reads the precompiled header
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
  - eslint=10
