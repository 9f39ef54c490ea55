#!/usr/bin/env bash
# Runs every check and benchmark on a machine with a GPU, from the folder that prepare.sh made. It needs
# NVIDIA's driver; `sanitize` and `profile` also need compute-sanitizer and ncu. Exits with 1 if a check fails.
#
# usage: check.sh [agree] [speed] [sanitize] [profile]
set -uo pipefail

work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
tar -C "$work" -xf "$(dirname -- "${BASH_SOURCE[0]}")/kit.tar.xz" || exit
cd "$work/scenes" || exit
gpu=$work/bin/gpu_runner
cpu=(env "LD_LIBRARY_PATH=$work/lib" "$work/bin/cpu_runner")

# A failure is noted, and the other checks still run.
failures=()
check() { "$@" || failures+=("${*//$work\/bin\//}"); }

# Against the CPU back end; rendering twice also checks that the film is the same each time.
agree() {
  for scene in *.pack; do
    rm -f reference reseeded
    check "${cpu[@]}" "$scene" spp=4 film=reference >/dev/null
    check "${cpu[@]}" "$scene" spp=4 seed=1 film=reseeded >/dev/null
    check "$gpu" "$scene" spp=4 repeat=2 reference=reference reseeded=reseeded
  done
}

speed() {
  echo "$(nproc) threads of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)"
  for scene in *.pack; do
    check "$gpu" "$scene" spp=256 repeat=3
    check "${cpu[@]}" "$scene" spp=16
  done
  # Its rays are more coherent in long iterations. One core shows how it scales.
  check "${cpu[@]}" staircase.pack spp=128
  check taskset -c 0 "${cpu[@]}" staircase.pack spp=1
}

sanitize() {
  for tool in memcheck initcheck synccheck racecheck; do
    for scene in passes.pack whitted-passes.pack; do
      echo "$tool:"
      check compute-sanitizer --tool $tool --error-exitcode 1 "$gpu" $scene spp=2
    done
    check compute-sanitizer --tool $tool --error-exitcode 1 "$gpu" learning.pack spp=16
  done
  for scene in staircase.pack whitted.pack; do
    echo "memcheck:"
    check compute-sanitizer --tool memcheck --error-exitcode 1 "$gpu" $scene spp=1
  done
}

profile() {
  check "$gpu" staircase.pack spp=256 profile=1
  # The third round of the first sample, when the rays have lost their coherence.
  local metrics=(gpu__time_duration.sum smsp__issue_active.avg.pct smsp__thread_inst_executed_per_inst_executed.ratio
    sm__warps_active.avg.pct_of_peak_sustained_active l1tex__throughput.avg.pct_of_peak_sustained_active
    dram__throughput.avg.pct_of_peak_sustained_elapsed)
  check ncu --clock-control none --kernel-name 'regex:plan_|_paths|_shadows' --launch-skip 18 --launch-count 9 \
    --metrics "$(IFS=, && echo "${metrics[*]}")" "$gpu" staircase.pack spp=1
}

[[ $# -gt 0 ]] || set -- agree speed sanitize profile
for step; do
  case $step in
    agree | speed | sanitize | profile) echo "== $step" && $step ;;
    *) echo "check: no step is called '$step'" >&2 && exit 2 ;;
  esac
done
for failure in "${failures[@]}"; do echo "failed: $failure" >&2; done
[[ ${#failures[@]} -eq 0 ]]
