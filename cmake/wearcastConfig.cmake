# For find_package(wearcast). Each part is a target, such as wearcast::api.
if(NOT TARGET wearcast::core)
  # CMake finds MPI and HDF5 through their C compilers.
  enable_language(C)
  include("${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/wearcastTargets.cmake")
endif()
