# A script that fails if a file includes what its part may not use. Parts.cmake runs it before compiling a target.
#   FOLDER    where the files are
#   ALLOWED   the parts whose public headers they may include, separated by commas
cmake_minimum_required(VERSION 3.22)

string(REPLACE "," ";" allowed "${ALLOWED}")
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^ *# *include")
  foreach(line IN LISTS includes)
    # This header includes all of the part api.
    string(REPLACE wearcast/wearcast.hpp wearcast/api/ path "${line}")
    if(line MATCHES "include *[\"<](/|[^\">]*\\.\\./)")
      message(SEND_ERROR " ${file}: error: ${line}\n"
                         " Name a private header by its path below the part's folder, and a public one as wearcast/...")
    elseif(path MATCHES "include *[\"<]wearcast/([^/]+)/" AND NOT CMAKE_MATCH_1 IN_LIST allowed)
      message(SEND_ERROR " ${file}: error: ${line}\n"
                         " The part ${CMAKE_MATCH_1} is not among those linked here in CMakeLists.txt: ${ALLOWED}")
    endif()
  endforeach()
endforeach()
