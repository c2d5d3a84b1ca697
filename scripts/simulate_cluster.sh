#!/usr/bin/env bash
# Runs "wearcast bench" on a simulated cluster, with SimGrid's SMPI. The computing is real and timed on this machine,
# one rank after another; the network is the model below. Installs what is missing, and builds into build-smpi.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

case ${1:-} in
  100) latency=1us ;;
  10) latency=10us ;;
  *)
    echo "Usage: scripts/simulate_cluster.sh 100|10 [--network-only] [OPTIONS OF wearcast bench]    (the network's Gb/s)" >&2
    exit 2
    ;;
esac
gigabits=$1
shift

# Then computing takes no simulated time, so this machine's noise does not enter the results.
times_computing=yes
if [[ ${1:-} == --network-only ]]; then
  times_computing=no
  shift
fi

# The cluster has just enough nodes for the most ranks that are asked for.
ranks=64
if [[ " $*" =~ \ --ranks[\ =]([0-9,]+) ]]; then ranks=$(tr , '\n' <<<"${BASH_REMATCH[1]}" | sort -n | tail -n 1); fi
node_cores=8
nodes=$(((ranks + node_cores - 1) / node_cores))

# Parallel HDF5 would bring Open MPI along.
require_packages "${BUILD_PACKAGES[@]}" libsimgrid-dev libhdf5-dev

say "Building build-smpi/wearcast"
# SMPI's compilers make shared libraries, which CMake's checks cannot run.
SMPI_PRETEND_CC=1 configure -S . -B build-smpi -G Ninja -DWEARCAST_BUILD_TESTS=OFF -DWEARCAST_PRECOMPILE=ON \
  -DCMAKE_C_COMPILER=smpicc -DCMAKE_CXX_COMPILER=smpicxx -DCMAKE_CXX_FLAGS=-DSMPI_NO_OVERRIDE_MALLOC \
  -DMPI_C_COMPILER=smpicc -DHDF5_PREFER_PARALLEL=OFF -DHDF5_C_COMPILER_EXECUTABLE="$(command -v h5cc)"
cmake --build build-smpi --target wearcast --parallel "$(build_jobs)" >&2

scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
for ((node = 0; node < nodes; ++node)); do echo "node$node:$node_cores"; done >"$scratch/hosts"
# Each node has one full-duplex link to a switch that never blocks. Its own ranks talk through a loopback link.
cat >"$scratch/cluster.xml" <<XML
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-$((nodes - 1))" speed="1Gf" core="$node_cores"
           bw="${gigabits}Gbps" lat="$latency" sharing_policy="SPLITDUPLEX" loopback_bw="20GBps" loopback_lat="0.5us"/>
</platform>
XML

# A simulated core is as fast as the real one, and collectives use Open MPI's algorithms. SMPI's default factors for
# latency and bandwidth were measured on gigabit Ethernet, so they are turned off.
smpirun -np "$ranks" -platform "$scratch/cluster.xml" -hostfile "$scratch/hosts" \
  --cfg=smpi/host-speed:1Gf --cfg=smpi/coll-selector:ompi --cfg=smpi/lat-factor:0:1 --cfg=smpi/bw-factor:0:1 \
  --cfg=smpi/simulate-computation:"$times_computing" --log=root.thres:warning build-smpi/wearcast bench "$@"
