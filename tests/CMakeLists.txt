find_package(Catch2 REQUIRED)

add_library(wearcast_test_support STATIC support/main.cpp support/support.cpp)
target_include_directories(wearcast_test_support PUBLIC .)
target_link_libraries(wearcast_test_support PUBLIC wearcast_table Catch2::Catch2)
target_compile_definitions(wearcast_test_support PUBLIC WEARCAST_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(wearcast_test_support PRIVATE ${WEARCAST_TEST_LEVEL})

# Lets Open MPI 4 and 5 start more ranks than cores, and start as root in a container. Tests run side by side, so
# ranks are not bound to cores.
set(mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none)

function(wearcast_has_tag folder tag result)
  file(GLOB_RECURSE sources ${folder}/*.cpp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} cases REGEX "\\[${tag}\\]")
    if(cases)
      set(${result} ON PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} OFF PARENT_SCOPE)
endfunction()

# One program per part. Cases tagged [ranks] also run on 2, 3 and 7 ranks, and those tagged [no_mpi] also run in a
# process that never starts MPI. Configure again after giving a part its first such case, as scripts/test.sh does.
get_property(parts GLOBAL PROPERTY WEARCAST_PARTS)
foreach(part IN LISTS parts)
  if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${part})
    continue()
  endif()
  add_executable(${part}_tests)
  list(APPEND test_programs ${part}_tests)
  wearcast_sources(${part}_tests ${part})
  target_include_directories(${part}_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/${part})
  target_link_libraries(${part}_tests PRIVATE wearcast_${part} wearcast_test_support)
  # Under the sanitizers these parts are slow, so the cases that run on several ranks are not run on one too.
  set(cases "")
  if(WEARCAST_SANITIZE AND part MATCHES "^(io|models|pipeline|selection)$")
    set(cases "~[ranks]")
  endif()
  add_test(NAME ${part} COMMAND ${part}_tests ${cases})
  set_tests_properties(${part} PROPERTIES TIMEOUT 600)
  wearcast_has_tag(${part} no_mpi is_tagged)
  if(is_tagged)
    add_test(NAME ${part}.no_mpi COMMAND ${part}_tests [no_mpi])
    set_tests_properties(${part}.no_mpi PROPERTIES TIMEOUT 600)
  endif()
  wearcast_has_tag(${part} ranks is_tagged)
  if(NOT is_tagged)
    continue()
  endif()
  foreach(ranks 2 3 7)
    add_test(NAME ${part}.${ranks}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${part}_tests> [ranks])
    set_tests_properties(${part}.${ranks}_ranks PROPERTIES
                         ENVIRONMENT "${mpi_environment}" PROCESSORS ${ranks} TIMEOUT 600)
  endforeach()
endforeach()

add_custom_target(library_tests)
add_dependencies(library_tests ${test_programs})

list(REMOVE_ITEM test_programs models_tests)
set(catch_header ${CMAKE_CURRENT_SOURCE_DIR}/support/catch.hpp)
wearcast_compile_alike(tests "${WEARCAST_TEST_LEVEL}" TARGETS ${test_programs} HEADERS ${catch_header})
# These tests compute much themselves, in their reference tree builder.
if(CMAKE_BUILD_TYPE STREQUAL Release OR WEARCAST_SANITIZE)
  target_compile_options(models_tests PRIVATE -O1)
endif()

target_link_libraries(parallel_tests PRIVATE MPI::MPI_C)
target_link_libraries(io_tests PRIVATE ZLIB::ZLIB)
target_link_libraries(api_tests PRIVATE wearcast_stream)

# scripts/fuzz.sh builds and runs these.
foreach(parser csv libsvm lvm mtconnect npy mat xlsx pickle formula model)
  add_executable(fuzz_${parser} EXCLUDE_FROM_ALL fuzz/${parser}.cpp)
  target_include_directories(fuzz_${parser} PRIVATE ${PROJECT_SOURCE_DIR}/src/io)
  target_link_libraries(fuzz_${parser} PRIVATE wearcast_io MPI::MPI_C)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(fuzz_xlsx PRIVATE ZLIB::ZLIB)
target_link_libraries(fuzz_formula PRIVATE wearcast_pipeline)
target_link_libraries(fuzz_model PRIVATE wearcast_pipeline)

# For test_other_builds.py: the program again, with the factorisations and the simulator compiled for a newer CPU.
# Their objects take the place of those in the libraries, so the list holds every source of a unit or none.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(wearcast_x86_64_v3 $<TARGET_OBJECTS:wearcast>)
  foreach(source numeric/dense.cpp numeric/eigensystem.cpp numeric/lasso.cpp numeric/lbfgs.cpp
                 numeric/line_search.cpp simulate/plant.cpp)
    target_sources(wearcast_x86_64_v3 PRIVATE ${PROJECT_SOURCE_DIR}/src/${source})
  endforeach()
  target_compile_options(wearcast_x86_64_v3 PRIVATE -march=x86-64-v3 ${WEARCAST_X86_WITHOUT_FMA})
  # Or clang-tidy would check those sources twice.
  set_target_properties(wearcast_x86_64_v3 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  get_target_property(libraries wearcast LINK_LIBRARIES)
  target_link_libraries(wearcast_x86_64_v3 PRIVATE ${libraries})
endif()

# The program as users run it, under real mpirun.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
# These mostly run one process at a time and depend on no timing, so they need only one core.
set(light_scripts anomalies assistant bad_input cells censoring conditions costs decisions drift explain explore
    few_tools files forecasts formats history models networks other_builds parts public_advice references
    report_answers safe_defaults same_cells several_lives sound_advice spark_page tables)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name "${script}")
  set(cores 2)
  if(name IN_LIST light_scripts)
    set(cores 1)
  endif()
  add_test(NAME cli.${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(cli.${name} PROPERTIES
                       ENVIRONMENT "${mpi_environment};WEARCAST=$<TARGET_FILE:wearcast>;MPIRUN=${MPIEXEC_EXECUTABLE}"
                       PROCESSORS ${cores} TIMEOUT 1200 SKIP_RETURN_CODE 77)
endforeach()

if(WEARCAST_PYTHON)
  file(GLOB scripts CONFIGURE_DEPENDS python/test_*.py)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name "${script}")
    add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -B ${script})
    set(environment ${mpi_environment} WEARCAST=$<TARGET_FILE:wearcast> MPIRUN=${MPIEXEC_EXECUTABLE}
                    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(python.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
  endforeach()
endif()
