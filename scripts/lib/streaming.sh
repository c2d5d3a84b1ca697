# shellcheck shell=bash
# Gets a wearcast with Kafka, and what the mock cluster needs. Set WEARCAST to use a program that is built already.

require_packages librdkafka-dev kcat python3
if [[ -z ${WEARCAST:-} ]]; then
  require_packages "${BUILD_PACKAGES[@]}"
  source scripts/lib/mpi.sh
  say "Building build/wearcast"
  # Configured again, since librdkafka may have been missing the last time.
  if [[ -e build/build.ninja ]]; then
    configure --preset release -DWEARCAST_KAFKA=ON
  else
    configure --preset release -DWEARCAST_BUILD_TESTS=OFF
  fi
  cmake --build --preset release --target wearcast --parallel "$(build_jobs)" >&2
  WEARCAST=$PWD/build/wearcast
fi
