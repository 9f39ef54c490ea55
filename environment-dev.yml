# Linters and the benchmark's Python. Only `./run lint` and `./run bench` install it, into .deps/dev.
name: lambent-dev
channels:
  - conda-forge
dependencies:
  - clang-tools=22
  - clangxx=22
  - python=3.12
  - pip
  - numpy>=2
  - ruff
  - mypy
  # Mitsuba's vector variant compiles through this.
  - libllvm19
