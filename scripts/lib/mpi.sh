# shellcheck shell=bash
# Lets Open MPI 4 and 5 start ranks on this machine. Variables rather than options, so that another MPI's
# launcher ignores them and a user's own settings win.

set_default() { [[ -v $1 ]] || export "$1=$2"; }

if ((EUID == 0)); then
  set_default OMPI_ALLOW_RUN_AS_ROOT 1
  set_default OMPI_ALLOW_RUN_AS_ROOT_CONFIRM 1
fi

# The scripts count the cores themselves. Open MPI's own binding would ignore the caller's CPU affinity.
set_default OMPI_MCA_rmaps_base_oversubscribe 1
set_default PRTE_MCA_rmaps_default_mapping_policy :oversubscribe
set_default OMPI_MCA_hwloc_base_binding_policy none
set_default PRTE_MCA_hwloc_default_binding_policy none

# mpirun looks for a remote shell even when every rank is local.
if ! has_program ssh; then
  set_default OMPI_MCA_plm_rsh_agent false
  set_default PRTE_MCA_plm_ssh_agent false
fi

# Local ranks need only shared memory, and Open MPI 5 complains on a machine with no usable network.
# Inside a batch job, ranks may land on other nodes.
if [[ -z ${SLURM_JOB_ID:-}${PBS_JOBID:-}${LSB_JOBID:-} ]]; then
  set_default OMPI_MCA_btl self,vader
fi

# Containers often forbid one process to read another's memory, which Open MPI 4 reports for each message.
if [[ -e /.dockerenv || -e /run/.containerenv ]]; then
  set_default OMPI_MCA_btl_vader_single_copy_mechanism none
fi
