#!/usr/bin/env bash
# Stops and resumes a study on two hosts that share files and a network, but no memory. They are namespaces inside one
# of this script's own, which has no link to the outside. It needs root, iproute2 and build/wearcast.
set -euo pipefail
if (($$ != 1)); then exec unshare --net --mount --pid --fork --mount-proc --kill-child "$0"; fi
top=$(realpath -- "$(dirname -- "$0")/../..")
wearcast=$top/build/wearcast
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
cd "$scratch"

mount -t tmpfs none /run
ip netns add second
ip link add first type veth peer name second netns second
ip address add 192.0.2.1/24 dev first
ip -n second address add 192.0.2.2/24 dev second
for link in lo first; do ip link set "$link" up; done
for link in lo second; do ip -n second link set "$link" up; done

# In place of ssh.
cat >agent <<'EOF'
#!/bin/sh
shift
exec ip netns exec second unshare --uts --ipc --mount sh -c "hostname second; mount -t tmpfs none /dev/shm; $*"
EOF
chmod +x agent

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
across=(mpirun --host '192.0.2.1:1,192.0.2.2:2' --bind-to none --mca plm_rsh_agent "$scratch/agent" --mca pml ob1
  --mca btl 'self,tcp' --mca btl_tcp_if_include 192.0.2.0/24 --mca mpi_yield_when_idle 1)
study=("$wearcast" tune fleet --config "$top/jobs/life.ini" --model 'aft,gbt')

[[ $("${across[@]}" hostname | sort -u | wc -l) == 2 ]]
"${across[@]}" "$wearcast" simulate --rows 4000 --out fleet
"${study[@]}" --out alone >/dev/null
status=0
"${across[@]}" "${study[@]}" --time-limit 1 --out across || status=$?
((status == 75))
"${across[@]}" "${study[@]}" --out across
diff --recursive --exclude run.json alone across
echo "The same bytes on two hosts."
