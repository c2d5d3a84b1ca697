# The program and the Python package. docs/installing.md says how to build this.
package:
  name: wearcast
  version: 0.2.0

source:
  path: ..

build:
  script:
    - cmake -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DWEARCAST_BUILD_TESTS=OFF
      -DWEARCAST_PRECOMPILE=ON -DWEARCAST_PYTHON=ON -DPython_EXECUTABLE=$PYTHON
    - cmake --build build-conda --parallel $CPU_COUNT
    - cmake --install build-conda
    # With the same folder and options, pip compiles nothing again.
    - $PYTHON -m pip install . --no-build-isolation --no-deps -Cbuild-dir=build-conda -Ccmake.define.WEARCAST_KAFKA=ON

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - cmake >=3.22
    - ninja
    - pkg-config
  host:
    - openmpi
    - hdf5 * nompi*
    - libboost-devel >=1.74
    - fmt
    - nlohmann_json >=3.10
    - libhwy >=1.0
    - fast_float
    - zlib
    - libabseil
    - libutf8proc
    - librdkafka
    - libzip
    - pugixml
    - libmatio
    - libparquet
    - python >=3.10
    - pip
    - scikit-build-core >=0.10
    - pybind11
    # So that a Python is chosen for which pandas exists.
    - pandas >=2
  run:
    - python
    - numpy
    - pandas >=2
    - joblib

tests:
  - script:
      - wearcast simulate --machines 3 --rows 20000 --out fleet
      - wearcast tune fleet --formula "rul ~ age() + current" --order time --model linear,tree --out study
      - python -c "import wearcast; print(wearcast.load('study').evaluate('fleet'))"

about:
  summary: Predicts the wear and remaining life of CNC tools from sensor data
