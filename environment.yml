# All that building and running wearcast needs, for an account without root. See cluster.md.
name: wearcast
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  # CMake does not find the compiler's own ar.
  - binutils
  - cmake>=3.22
  - ninja
  - pkg-config
  - openmpi
  - hdf5=*=nompi*
  - libboost-devel>=1.74
  - fmt
  - nlohmann_json>=3.10
  - libhwy>=1.0
  - fast_float
  - zlib
  - libabseil
  - libutf8proc
  - librdkafka
  - libzip
  - pugixml
  - libmatio
  - libparquet
  # For the Python package. See docs/python.md.
  - python>=3.10
  - pip
  - scikit-build-core>=0.10
  - pybind11
  - numpy
  - pandas>=2
  - joblib
  - scikit-learn>=1.6
  - onnx
  - mpi4py
