# What building, testing and running Lambent needs. `./run` installs it into .deps/build.
name: lambent
channels:
  - conda-forge
dependencies:
  - gxx=14
  - cmake>=3.28
  - ninja
  - ccache
  - embree>=4.4,<5
  - xsimd>=14,<15
  - tbb-devel>=2022
  - libopenimageio>=3.1,<4
  - libopencolorio>=2.5,<3
  - openexr>=3.3
  - openimagedenoise>=2.3,<3
  # The LGPL builds keep the GPL codecs x264 and x265 out of what OpenImageIO loads.
  - ffmpeg=*=lgpl*
  - libheif=*=lgpl*
  - assimp>=6,<7
  - draco>=1.5.7
  - meshoptimizer>=1.0
  - openvdb>=12
  - libopensubdiv>=3.6
  - pugixml>=1.14
  - tomlplusplus>=3.3
  - nlohmann_json>=3.11
  - fast_float>=8
  - fmt>=12
  - icu
  - zlib
  - xxhash>=0.8
  - cli11>=2.5
  - cpp-httplib>=0.18
  - python=3.12
  - nanobind>=2.4
  - numpy>=2
  - distributed>=2025
  - pytest
  - gtest>=1.15
  - gmock>=1.15
  - rapidcheck
