# The part that scores live records. Only src/stream/kafka needs librdkafka.
option(WEARCAST_KAFKA "Read and write Kafka topics, if librdkafka is installed" ON)

wearcast_part(stream PUBLIC wearcast_pipeline PRIVATE Utf8proc::utf8proc $<BUILD_INTERFACE:FastFloat::headers>)

if(WEARCAST_KAFKA)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    # It remembers what it found, and not that it found nothing, so installing the library later is enough.
    pkg_check_modules(RDKAFKA QUIET rdkafka>=2.0)
  endif()
endif()

if(WEARCAST_KAFKA AND RDKAFKA_FOUND)
  target_compile_definitions(wearcast_stream PRIVATE WEARCAST_KAFKA)
  target_include_directories(wearcast_stream SYSTEM PRIVATE ${RDKAFKA_INCLUDE_DIRS})
  # By its path, so that projects which use the installed parts need not look for it.
  target_link_libraries(wearcast_stream PRIVATE ${RDKAFKA_LINK_LIBRARIES})
else()
  get_target_property(sources wearcast_stream SOURCES)
  list(FILTER sources EXCLUDE REGEX /stream/kafka/)
  set_target_properties(wearcast_stream PROPERTIES SOURCES "${sources}")
  message(STATUS "Building without librdkafka: stream and replay will work with pipes alone")
endif()
