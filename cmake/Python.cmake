# The Python package: python/wearcast, and its extension from src/python.
if(NOT WEARCAST_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir OUTPUT_VARIABLE pybind11_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.10 REQUIRED CONFIG)

Python_add_library(wearcast_python MODULE WITH_SOABI)
wearcast_sources(wearcast_python src/python)
target_link_libraries(wearcast_python PRIVATE wearcast_frontend pybind11::headers MPI::MPI_C)
target_compile_definitions(wearcast_python PRIVATE WEARCAST_VERSION="${PROJECT_VERSION}")
target_compile_options(wearcast_python PRIVATE ${WEARCAST_COLD_LEVEL})
wearcast_link_hot_parts_first(wearcast_python wearcast_simulate)
set(package ${PROJECT_BINARY_DIR}/python/wearcast)
set_target_properties(wearcast_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS wearcast_python DESTINATION wearcast)
  return()
endif()

# With these links, the package can be imported from the build's folder python.
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python/wearcast python/wearcast/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/wearcast/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
