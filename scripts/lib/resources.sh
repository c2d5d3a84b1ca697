# shellcheck shell=bash
# The cores and memory that this process may use, which in a container or a batch job is not the whole machine.

smallest() { printf '%s\n' "$@" | sort -n | sed -n 1p; }

# Prints the folders of this process's control group and its ancestors, for a controller, in either version.
control_groups() {
  local controllers path
  [[ -r /proc/self/cgroup ]] || return 0
  while IFS=: read -r _ controllers path; do
    [[ -z $controllers || ,$controllers, == *,$1,* ]] || continue
    while [[ $path == /?* ]]; do
      echo "/sys/fs/cgroup/$controllers$path"
      path=${path%/*}
    done
    echo "/sys/fs/cgroup/$controllers"
  done </proc/self/cgroup
}

# The given number of CPUs, or as many as a quota pays for in full: ranks that wait use theirs up.
within_cpu_quota() {
  local group quota period limits=("$1")
  while read -r group; do
    quota=max
    if [[ -r $group/cpu.max ]]; then
      read -r quota period <"$group/cpu.max"
    elif [[ -r $group/cpu.cfs_quota_us ]]; then
      quota=$(<"$group/cpu.cfs_quota_us") period=$(<"$group/cpu.cfs_period_us")
    fi
    if [[ $quota =~ ^[0-9]+$ ]]; then limits+=($((quota < period ? 1 : quota / period))); fi
  done < <(control_groups cpu)
  smallest "${limits[@]}"
}

# nproc obeys OpenMP's settings, which clusters often fix at 1.
allowed_cpus() { env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc; }

# Hyper-threads of one core count once.
physical_cores() {
  local ranges range cpu siblings
  local -A cores=()
  IFS=, read -ra ranges < <(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status 2>/dev/null) || true
  for range in "${ranges[@]}"; do
    for ((cpu = ${range%-*}; cpu <= ${range#*-}; ++cpu)); do
      siblings=/sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list
      if [[ -r $siblings ]]; then cores[$(<"$siblings")]=1; fi
    done
  done
  within_cpu_quota "$((${#cores[@]} > 0 ? ${#cores[@]} : $(allowed_cpus)))"
}

# One compiler for each CPU, as far as each can have 1.5 GiB.
build_jobs() {
  if [[ -n ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]]; then
    echo "$CMAKE_BUILD_PARALLEL_LEVEL"
    return
  fi
  local group file kibibytes limits jobs each=$((1536 * 1024))
  limits=("$(within_cpu_quota "$(allowed_cpus)")")
  kibibytes=$(sed -n 's/^MemAvailable: *\([0-9]*\).*/\1/p' /proc/meminfo 2>/dev/null) || true
  if [[ -n $kibibytes ]]; then limits+=($((kibibytes / each))); fi
  while read -r group; do
    for file in "$group/memory.max" "$group/memory.limit_in_bytes"; do
      if [[ -r $file && $(<"$file") =~ ^[0-9]+$ ]]; then limits+=($((BASH_REMATCH[0] / 1024 / each))); fi
    done
  done < <(control_groups memory)
  jobs=$(smallest "${limits[@]}")
  echo $((jobs > 0 ? jobs : 1))
}
