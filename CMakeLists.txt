cmake_minimum_required(VERSION 3.22)
project(wearcast VERSION 0.2.0 LANGUAGES C CXX)

option(WEARCAST_BUILD_TESTS "Build the tests" ON)
option(WEARCAST_PYTHON "Build the Python package too" OFF)
option(WEARCAST_UNITY "Compile each folder as one unit, which makes a full build much faster" ON)
option(WEARCAST_PRECOMPILE "Precompile the standard headers, as the presets do" OFF)
option(WEARCAST_WERROR "Treat compiler warnings as errors" OFF)
option(WEARCAST_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(WEARCAST_FUZZ "Instrument for libFuzzer, which needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

# Each part may use only those above it.
wearcast_part(core PUBLIC fmt::fmt nlohmann_json::nlohmann_json PRIVATE Highway::hwy Utf8proc::utf8proc)
wearcast_part(parallel PUBLIC wearcast_core PRIVATE MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
wearcast_part(table PUBLIC wearcast_parallel PRIVATE Highway::contrib)
wearcast_part(io PUBLIC wearcast_table
              PRIVATE HDF5::HDF5 Highway::hwy MPI::MPI_C ZLIB::ZLIB Iconv::Iconv absl::strings absl::time
                      Zip::zip Pugixml::pugixml Matio::matio $<BUILD_INTERFACE:FastFloat::headers>)
wearcast_part(numeric PUBLIC wearcast_core PRIVATE Highway::hwy)
wearcast_part(features PUBLIC wearcast_table wearcast_numeric PRIVATE Highway::hwy)
wearcast_part(dataset PUBLIC wearcast_features wearcast_io)
wearcast_part(extraction PUBLIC wearcast_dataset)
wearcast_part(models PUBLIC wearcast_dataset PRIVATE Highway::hwy)
wearcast_part(pipeline PUBLIC wearcast_models PRIVATE Highway::hwy $<BUILD_INTERFACE:Boost::headers>)
wearcast_part(metrics PUBLIC wearcast_pipeline)
wearcast_part(diagnostics PUBLIC wearcast_metrics)
wearcast_part(selection PUBLIC wearcast_diagnostics PRIVATE $<BUILD_INTERFACE:Boost::headers>)
wearcast_part(simulate PUBLIC wearcast_io PRIVATE $<BUILD_INTERFACE:Boost::headers>)
wearcast_part(chart PUBLIC wearcast_core)
wearcast_part(explore PUBLIC wearcast_dataset)
wearcast_part(report PUBLIC wearcast_chart wearcast_explore wearcast_selection)
include(cmake/Stream.cmake)
wearcast_part(api PUBLIC wearcast_report wearcast_extraction wearcast_stream)
target_compile_definitions(wearcast_api PRIVATE WEARCAST_VERSION="${PROJECT_VERSION}")
wearcast_part(frontend PUBLIC wearcast_api)
wearcast_part(scaling PUBLIC wearcast_selection PRIVATE wearcast_chart)

add_executable(wearcast)
wearcast_sources(wearcast src/cli)
target_link_libraries(wearcast PRIVATE wearcast_frontend wearcast_scaling wearcast_simulate Boost::program_options)
target_compile_definitions(wearcast PRIVATE WEARCAST_VERSION="${PROJECT_VERSION}")

# scripts/benchmark.sh builds and runs this.
add_executable(matrix_speed EXCLUDE_FROM_ALL tests/speed/matrix_speed.cpp)
target_link_libraries(matrix_speed PRIVATE wearcast_numeric)

include(cmake/Parquet.cmake)
include(cmake/BuildTime.cmake)
include(cmake/Python.cmake)
# pip takes only the Python package.
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()

if(WEARCAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # The tests build these against the installed libraries. This gives clang-tidy their flags.
  add_library(example OBJECT EXCLUDE_FROM_ALL examples/predict_wear.cpp examples/train_and_score.cpp)
  target_link_libraries(example PRIVATE wearcast_api)
endif()
