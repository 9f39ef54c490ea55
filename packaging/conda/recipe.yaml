# rattler-build build --recipe packaging/conda --channel conda-forge
context:
  version: 0.1.0

package:
  name: lambent
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    - cmake -S . -B build/conda -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=$PREFIX
      -DBUILD_TESTING=OFF -DPython_EXECUTABLE=$PYTHON
    - cmake --build build/conda --parallel $CPU_COUNT
    - cmake --install build/conda
    - install -D <(build/conda/bin/lambent completion bash) -m 644 $PREFIX/share/bash-completion/completions/lambent

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.28
    - ninja
  host:
    - assimp >=6,<7
    - cli11 >=2.5
    - cpp-httplib >=0.18
    - draco >=1.5.7
    - embree >=4.4,<5
    - fast_float >=8
    - ffmpeg * lgpl*
    - fmt >=12
    - icu
    - libheif * lgpl*
    - libopencolorio >=2.5,<3
    - libopenimageio >=3.1,<4
    - libopensubdiv >=3.6
    - meshoptimizer >=1.0
    - nanobind >=2.4
    - nlohmann_json >=3.11
    - openexr >=3.3
    - openimagedenoise >=2.3,<3
    - openvdb >=12
    - pugixml >=1.14
    - python
    - tbb-devel >=2022
    - tomlplusplus >=3.3
    - xsimd >=14,<15
    - xxhash >=0.8
    - zlib
  run:
    - ffmpeg * lgpl*
    - numpy >=1.26
    - python

tests:
  - python:
      imports: [lambent]
      pip_check: false
  - script:
      - lambent render examples/cornell.toml --resolution 32x32 --spp 4 --denoise -o cornell.png
    files:
      source: [examples/cornell.toml]

about:
  summary: A physically based renderer with light path expressions
  license: Apache-2.0
  license_file: LICENSE
