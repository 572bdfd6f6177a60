name: glossa-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-22 # the builtin headers that clang-tidy needs, and libFuzzer
  - shellcheck=0.11
  - ruff=0.16
  - mypy=2.3
  - eslint=10
