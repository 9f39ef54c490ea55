#!/usr/bin/env bash
# Makes a folder that holds all that check.sh needs on a GPU machine: programs, kernels and compiled scenes.
#
# usage: tools/gpu/prepare.sh [BUILD_FOLDER [KIT_FOLDER [LONGEST_TEXTURE_SIDE]]]
set -euo pipefail

root=$(cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)
build=${1:-$root/build/release}
kit=${2:-$root/build/gpu-kit}
texture_side=${3:-65536}
corpus=$root/../shared/corpus/mitsuba
export PATH=$root/.deps/build/bin:$PATH

[[ -d $corpus ]] || { echo "prepare: the public test files are not in $corpus" >&2 && exit 1; }
ninja -C "$build" gpu_pack gpu_runner cpu_runner lambent_kernels

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p "$kit" "$staging"/{bin,lib,scenes}
cp "$build"/bin/{gpu,cpu}_runner "$staging/bin"
cp "$build/lib/lambent_kernels.fatbin" "$staging/lib"
ldd "$build/bin/cpu_runner" | awk '/libembree|libtbb|libfmt|liblambent|libstdc\+\+|libgcc/ { print $3 }' |
  xargs cp -t "$staging/lib"
strip "$staging"/bin/* "$staging"/lib/*.so*

# pack NAME WIDTH HEIGHT SCENE [OVERLAY...]
pack() {
  printf 'film.resolution = [%d, %d]\nrender.learning = %s\n' "$2" "$3" "${learning:-false}" >"$staging/film.toml"
  "$build/bin/gpu_pack" "$staging/scenes/$1.pack" "$texture_side" "${@:4}" "$staging/film.toml"
}
for name in cornell-box living-room staircase staircase2 veach-bidir veach-mis; do
  pack "$name" 1920 1080 "$corpus/$name/scene.xml"
done
learning=true pack staircase-learning 1920 1080 "$corpus/staircase/scene.xml"
learning=true pack learning 128 128 "$corpus/cornell-box/scene.xml"
pack passes 480 270 "$root/tools/gpu/passes.toml"
pack whitted 1920 1080 "$root/tools/gpu/whitted.toml"
printf '[render]\nintegrator = "whitted"\n' >"$staging/whitted.toml"
pack whitted-passes 480 270 "$root/tools/gpu/passes.toml" "$staging/whitted.toml"

tar -C "$staging" -c bin lib scenes | xz -T0 -1 >"$kit/kit.tar.xz"
cp "$root/tools/gpu/check.sh" "$kit"
du -sh "$kit"
