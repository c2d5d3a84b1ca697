find_package(Catch2 REQUIRED)

add_library(wearcast_test_support STATIC support/main.cpp support/support.cpp)
target_include_directories(wearcast_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(wearcast_test_support PUBLIC wearcast_table Catch2::Catch2 PRIVATE Highway::hwy)
target_compile_definitions(wearcast_test_support PUBLIC WEARCAST_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# Lets Open MPI 4 and 5 start more ranks than cores, and start as root in a container.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# One program per part. Cases tagged [ranks] also run on 2, 3 and 7 ranks.
get_property(parts GLOBAL PROPERTY WEARCAST_PARTS)
foreach(part IN LISTS parts)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  if(NOT sources) # SCAFFOLD
    continue() # SCAFFOLD
  endif() # SCAFFOLD
  add_executable(${part}_tests ${sources})
  target_link_libraries(${part}_tests PRIVATE wearcast_${part} wearcast_test_support)
  add_test(NAME ${part} COMMAND ${part}_tests)
  set_tests_properties(${part} PROPERTIES TIMEOUT 600)
  if(part STREQUAL core)
    continue()
  endif()
  foreach(ranks 2 3 7)
    add_test(NAME ${part}.${ranks}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${part}_tests> [ranks])
    set_tests_properties(${part}.${ranks}_ranks PROPERTIES
                         ENVIRONMENT "${mpi_environment}" PROCESSORS ${ranks} TIMEOUT 600)
  endforeach()
endforeach()
