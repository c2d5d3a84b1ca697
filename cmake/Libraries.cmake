# What the libraries link to. Projects that use them include this too.
find_package(MPI REQUIRED COMPONENTS C)
target_compile_definitions(MPI::MPI_C INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

option(HDF5_PREFER_PARALLEL "Use the HDF5 that was built for MPI, if there are both kinds" ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
# conda-forge's HDF5 passes on macros of its own build, which do not fit the precompiled headers or a debug build.
get_property(hdf5_macros TARGET HDF5::HDF5 PROPERTY INTERFACE_COMPILE_DEFINITIONS)
list(FILTER hdf5_macros EXCLUDE REGEX "^(_FORTIFY_SOURCE|NDEBUG)")
set_property(TARGET HDF5::HDF5 PROPERTY INTERFACE_COMPILE_DEFINITIONS ${hdf5_macros})
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
# For its time zones, which are the cctz library.
find_package(absl REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

function(wearcast_find_headers target header)
  string(MAKE_C_IDENTIFIER "${target}_DIR" folder)
  find_path(${folder} ${header} REQUIRED)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${folder}})
endfunction()

function(wearcast_find_library target header name)
  wearcast_find_headers(${target} ${header})
  string(TOUPPER ${name}_LIBRARY library)
  find_library(${library} ${name} REQUIRED)
  target_link_libraries(${target} INTERFACE ${${library}})
endfunction()

# Debian's utf8proc has no CMake files, and those of its libzip need programs from other packages.
wearcast_find_library(Utf8proc::utf8proc utf8proc.h utf8proc)
wearcast_find_library(Zip::zip zip.h zip)
wearcast_find_library(Pugixml::pugixml pugixml.hpp pugixml)
# Not through pkg-config, which would link the serial HDF5 in place of the one found above. Debian's matio loads
# that for itself, and its symbols have versions that keep the two apart.
wearcast_find_library(Matio::matio matio.h matio)

# Older Highway packages have no CMake files.
wearcast_find_headers(Highway::hwy hwy/highway.h)
find_library(HIGHWAY_LIBRARY hwy REQUIRED)
find_library(HIGHWAY_CONTRIB_LIBRARY hwy_contrib REQUIRED)
target_link_libraries(Highway::hwy INTERFACE ${HIGHWAY_LIBRARY})
add_library(Highway::contrib INTERFACE IMPORTED)
target_link_libraries(Highway::contrib INTERFACE ${HIGHWAY_CONTRIB_LIBRARY} Highway::hwy)
