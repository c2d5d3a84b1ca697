# Gives a target the sources under a folder. Only that folder joins its include path, so that it cannot reach
# the private headers of another part.
function(wearcast_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${folder})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEARCAST_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    # Highway includes a file of kernels once for each instruction set, and Eigen is set up by macros.
    file(STRINGS ${source} stands_alone REGEX "HWY_TARGET_INCLUDE|portable_eigen|odeint")
    if(NOT stands_alone)
      string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" group "${source}")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# Makes the library wearcast_<name> from src/<name>. The other arguments go to target_link_libraries.
function(wearcast_part name)
  add_library(wearcast_${name} STATIC)
  wearcast_sources(wearcast_${name} src/${name})
  target_include_directories(wearcast_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(wearcast_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(wearcast_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY WEARCAST_PARTS ${name})
endfunction()
