#!/usr/bin/env bash
# Starts a private one-node Slurm cluster, tests the job scripts on it, and stops it. It needs root or sudo, and
# build/wearcast. With arguments, it runs that command instead of the tests.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/lib/common.sh"

if [[ ${1:-} != --inside ]]; then
  [[ -x build/wearcast ]] || die "Build first, with scripts/test.sh or scripts/quickstart.sh."
  require_slurm
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  # Its network has loopback alone, so it neither reaches another Slurm nor can be reached. Its processes end with this
  # script. It inherits no variable that names another cluster or job.
  exec "${as_root[@]}" env -i PATH="$PATH:/usr/sbin" HOME=/nonexistent \
    unshare --net --uts --pid --fork --mount-proc --kill-child scripts/test_slurm.sh --inside "$@"
fi
shift
(($$ == 1)) || die "--inside is for this script's own use."

for program in munged slurmctld slurmd; do has_program "$program" || die "Not found: $program."; done
hostname localhost
ip link set lo up
# glibc resolves no name on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

cluster=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -rf -- "$cluster"' EXIT
chmod 755 "$cluster"
export SLURM_CONF=$cluster/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=wearcast-test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A requeued job waits until its credential has expired.
AuthInfo=socket=$cluster/munge.socket,cred_expire=5
SlurmUser=root
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
TmpFS=$cluster
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000
PartitionName=test Nodes=localhost Default=YES DefMemPerCPU=1000
# Here a job gets the node's whole memory by default.
PartitionName=other Nodes=localhost
EOF

wait_for() {
  for _ in {1..300}; do
    if "$@" 2>/dev/null; then return; fi
    sleep 0.1
  done
  die "The cluster did not start:" "$(tail -n 20 "$cluster"/*.log)"
}
is_idle() { [[ $(sinfo --noheader --partition=test --format=%T) == idle ]]; }

(umask 077 && head -c 128 /dev/urandom >"$cluster/munge.key")
munged --foreground --force --socket="$cluster/munge.socket" --key-file="$cluster/munge.key" \
  --pid-file="$cluster/munge.pid" --seed-file="$cluster/munge.seed" &>"$cluster/munge.log" &
wait_for test -S "$cluster/munge.socket"
slurmctld -D &>"$cluster/slurmctld.log" &
slurmd -D &>"$cluster/slurmd.log" &
wait_for is_idle
say "Started $(sinfo --version)"

SLURM_JOB_ID=none source scripts/lib/mpi.sh
export OMPI_MCA_oob_tcp_if_include=lo PRTE_MCA_prte_if_include=lo
# The node has more CPUs than the machine.
export OMPI_MCA_mpi_yield_when_idle=1 PYTHONPATH=$PWD/tests/cli
(($# > 0)) || set -- python3 -B tests/slurm/test_jobs.py
"$@"
