# Makes the library wearcast_<name> from src/<name>. The other arguments go to target_link_libraries.
function(wearcast_part name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(wearcast_${name} STATIC ${sources})
  target_include_directories(wearcast_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
  set_target_properties(wearcast_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(wearcast_${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY WEARCAST_PARTS ${name})
endfunction()
