# Everything comes from the system: the build downloads nothing.
include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)

find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
wearcast_find_headers(FastFloat::headers fast_float/fast_float.h)
