name: glossa-shells
channels:
  - conda-forge
  - nodefaults
dependencies:
  - fish
  - zsh
