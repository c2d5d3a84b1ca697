# Only src/io/parquet needs Apache Arrow.
option(WEARCAST_PARQUET "Read and write Parquet files, if Apache Arrow is installed" ON)

if(WEARCAST_PARQUET)
  # Arrow's CMake files would also be found in any conda environment on the PATH, whichever compiler built it.
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(PARQUET QUIET parquet>=21)
  endif()
endif()

if(WEARCAST_PARQUET AND PARQUET_FOUND)
  set_property(SOURCE src/io/formats.cpp APPEND PROPERTY COMPILE_DEFINITIONS WEARCAST_PARQUET)
  target_include_directories(wearcast_io SYSTEM PRIVATE ${PARQUET_INCLUDE_DIRS})
  # By their paths, so that projects which use the installed parts need not look for them.
  target_link_libraries(wearcast_io PRIVATE ${PARQUET_LINK_LIBRARIES})
else()
  get_target_property(sources wearcast_io SOURCES)
  list(FILTER sources EXCLUDE REGEX /src/io/parquet/)
  set_target_properties(wearcast_io PROPERTIES SOURCES "${sources}")
  message(STATUS "Building without Apache Arrow: Parquet files will be refused")
endif()
