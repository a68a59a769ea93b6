# The toolchain and libraries, from conda-forge. `make` installs them into .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14.4
  - cuda-version=13.0
  - cuda-nvcc=13.0
  - cuda-cudart-static=13.0
  - cuda-cccl=13.0
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - pkg-config=0.29
  - clang-tools=22.1
  - clangxx=22.1
  - compiler-rt=22.1
  - libblst=0.3.16
  - libgrpc=1.83
  - libprotobuf=7.35
  - openssl=3.6
  - fmt=12.1
  - simdjson=4.6
  - nlohmann_json=3.12
  - tomlplusplus=3.3
  - cli11=2.7
  - prometheus-cpp=1.3
  - tbb-devel=2023.1
  - gtest=1.18
