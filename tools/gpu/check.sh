#!/usr/bin/env bash
# Runs every check and benchmark on a machine with a GPU, from the folder that prepare.sh made. It needs
# NVIDIA's driver; `sanitize` and `profile` also need compute-sanitizer and ncu. Exits with 1 if a check fails.
#
# usage: check.sh [agree] [speed] [sanitize] [profile]
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -C "$work" -xf "$(dirname -- "${BASH_SOURCE[0]}")/kit.tar.xz"
cd "$work/scenes"
gpu=$work/bin/gpu_runner
cpu() { LD_LIBRARY_PATH=$work/lib "$work/bin/cpu_runner" "$@"; }

# Against the CPU back end; rendering twice also checks that the film is the same each time.
agree() {
  for scene in *.pack; do
    cpu "$scene" spp=4 film=reference >/dev/null
    cpu "$scene" spp=4 seed=1 film=reseeded >/dev/null
    "$gpu" "$scene" spp=4 repeat=2 reference=reference reseeded=reseeded
  done
}

speed() {
  echo "$(nproc) threads of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)"
  for scene in *.pack; do
    "$gpu" "$scene" spp=256 repeat=3
    cpu "$scene" spp=8
  done
}

sanitize() {
  for tool in memcheck initcheck synccheck racecheck; do
    compute-sanitizer --tool $tool --error-exitcode 1 "$gpu" passes.pack spp=2
  done
  compute-sanitizer --tool memcheck --error-exitcode 1 "$gpu" staircase.pack spp=1
}

profile() {
  "$gpu" staircase.pack spp=256 profile=1
  # The third round of the first sample, when the rays have lost their coherence.
  local metrics=(gpu__time_duration.sum smsp__issue_active.avg.pct smsp__thread_inst_executed_per_inst_executed.ratio
    sm__warps_active.avg.pct_of_peak_sustained_active l1tex__throughput.avg.pct_of_peak_sustained_active
    dram__throughput.avg.pct_of_peak_sustained_elapsed)
  ncu --clock-control none --kernel-name 'regex:trace_|shade_' --launch-skip 6 --launch-count 3 \
    --metrics "$(IFS=, && echo "${metrics[*]}")" "$gpu" staircase.pack spp=1
}

[[ $# -gt 0 ]] || set -- agree speed sanitize profile
for step; do
  case $step in
    agree | speed | sanitize | profile) echo "== $step" && $step ;;
    *) echo "check: no step is called '$step'" >&2 && exit 2 ;;
  esac
done
