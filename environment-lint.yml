name: glossa-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang-22 # the builtin headers that clang-tidy needs
  - shellcheck=0.11
