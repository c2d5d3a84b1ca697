# Shortens a build: code whose speed does not matter is optimised less, and the standard headers are parsed once.
# No optimisation level changes a result, since Compiler.cmake leaves the compiler no freedom in rounding.

# Adds the options `level` to the TARGETS. With WEARCAST_PRECOMPILE, they also share one precompiled header, which
# holds the common standard headers and any further HEADERS.
function(wearcast_compile_alike name level)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "" "TARGETS;HEADERS")
  foreach(target IN LISTS given_TARGETS)
    target_compile_options(${target} PRIVATE ${level})
  endforeach()
  if(NOT WEARCAST_PRECOMPILE)
    return()
  endif()

  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(headers_${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_compile_options(headers_${name} PRIVATE ${level})
  target_link_libraries(headers_${name} PRIVATE fmt::fmt $<TARGET_NAME_IF_EXISTS:Catch2::Catch2>)
  # JSON's header is left out: it would cost the units that do not use it as much as it saves the others.
  target_precompile_headers(headers_${name} PRIVATE
    <algorithm> <array> <bit> <charconv> <chrono> <cmath> <cstring> <deque> <filesystem> <fstream> <functional>
    <map> <memory> <mutex> <numeric> <optional> <set> <span> <sstream> <string> <thread>
    <unordered_map> <variant> <vector> <fmt/core.h> ${given_HEADERS})
  foreach(target IN LISTS given_TARGETS)
    target_precompile_headers(${target} REUSE_FROM headers_${name})
  endforeach()
endfunction()

# The hot parts are those where the time goes. The other parts and the program's own files are cold.
get_property(libraries GLOBAL PROPERTY WEARCAST_PARTS)
list(TRANSFORM libraries PREPEND wearcast_)
set(hot_targets ${libraries})
if(WEARCAST_SANITIZE)
  # Optimising the others would take longer than it saves their tests.
  list(FILTER hot_targets INCLUDE REGEX "_(core|table|io|numeric|models)$")
  set(WEARCAST_HOT_LEVEL -O1)
else()
  list(FILTER hot_targets EXCLUDE REGEX "_(chart|frontend|report|scaling|selection)$")
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    set(WEARCAST_COLD_LEVEL -O1)
    # GCC compiles faster at -Og than at -O0, which leaves it many more functions to write out. At that level it
    # cannot tell whether a variable is set.
    set(WEARCAST_TEST_LEVEL -Og $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  endif()
endif()
set(cold_targets wearcast ${libraries})
list(REMOVE_ITEM cold_targets ${hot_targets})
wearcast_compile_alike(hot "${WEARCAST_HOT_LEVEL}" TARGETS ${hot_targets})
wearcast_compile_alike(cold "${WEARCAST_COLD_LEVEL}" TARGETS ${cold_targets})

# The linker keeps the first copy of a template that it meets, so the hot parts' objects go first. Further
# arguments are the parts that the program does not use.
function(wearcast_link_hot_parts_first program)
  list(REMOVE_ITEM hot_targets ${ARGN})
  if(WEARCAST_COLD_LEVEL)
    foreach(target IN LISTS hot_targets)
      target_link_options(${program} PRIVATE $<TARGET_OBJECTS:${target}>)
    endforeach()
  endif()
endfunction()
wearcast_link_hot_parts_first(wearcast)
