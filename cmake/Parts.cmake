# Sets `result` to the parts that a target reaches through one of its link properties, and onwards by PUBLIC links.
function(wearcast_linked_parts target property result)
  get_target_property(libraries ${target} ${property})
  list(FILTER libraries INCLUDE REGEX "^wearcast_")
  set(parts)
  foreach(library IN LISTS libraries)
    wearcast_linked_parts(${library} INTERFACE_LINK_LIBRARIES further)
    string(REPLACE wearcast_ "" part ${library})
    list(APPEND parts ${part} ${further})
  endforeach()
  list(REMOVE_DUPLICATES parts)
  set(${result} ${parts} PARENT_SCOPE)
endfunction()

# Makes a target fail if a file under `folder` includes a part that `property` does not reach, or leaves by "../".
function(wearcast_check_includes target folder property)
  wearcast_linked_parts(${target} ${property} parts)
  get_target_property(own_part ${target} EXPORT_NAME)
  if(own_part)
    list(APPEND parts ${own_part})
  endif()
  list(JOIN parts , allowed)
  string(MAKE_C_IDENTIFIER "includes_of_${target}_${folder}" name)
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake)
  add_custom_command(OUTPUT ${name}.checked
                     COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DALLOWED=${allowed} -P ${script}
                     COMMAND ${CMAKE_COMMAND} -E touch ${name}.checked
                     DEPENDS ${files} ${script} COMMENT "Checking the includes in ${folder}" VERBATIM)
  add_custom_target(${name} DEPENDS ${name}.checked)
  add_dependencies(${target} ${name})
endfunction()

# Gives a target the sources under a folder. Only that folder joins its include path, so that it cannot reach
# the private headers of another part.
function(wearcast_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${folder})
  # Deferred until the target's links are all known. EVAL fixes the arguments now.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL wearcast_check_includes ${target} ${folder} LINK_LIBRARIES)")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEARCAST_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    # Highway includes a file of kernels once for each instruction set, and odeint is set up by macros.
    file(STRINGS ${source} stands_alone REGEX "HWY_TARGET_INCLUDE|odeint")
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
  wearcast_check_includes(wearcast_${name} include/wearcast/${name} INTERFACE_LINK_LIBRARIES)
  set_property(GLOBAL APPEND PROPERTY WEARCAST_PARTS ${name})
endfunction()
