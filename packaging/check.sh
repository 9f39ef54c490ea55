#!/usr/bin/env bash
# packaging/check.sh [wheel] [git] [cmake]: installs Lambent in a temporary folder in these ways (default: all), and
# renders an example there. wheel and git take the last commit; cmake takes build/release as it is.
#
#   PYTHON           the interpreter of the virtual environments (python3; 3.11 or newer)
#   LAMBENT_PREFIX   an environment made from environment.yml (.deps/build). Empty: each build installs its own
#   CMAKE_ARGS       for the builds (one instruction set and no GPU kernels, to save time)
#
# The builds share ccache, so the second compiles little but the bindings.
set -euo pipefail
root=$(cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
export LAMBENT_PREFIX=${LAMBENT_PREFIX-$root/.deps/build}
export CMAKE_ARGS=${CMAKE_ARGS--DLAMBENT_ISAS=baseline -DLAMBENT_NVCC=OFF}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$root/examples/cornell.toml" "$root/packaging/check_package.py" .

# install NAME WHAT
install() {
  "${PYTHON:-python3}" -m venv "$1"
  "$1/bin/pip" install --quiet "$2"
  env -i "$1/bin/python" check_package.py cornell.toml
}

check_wheel() {
  git clone --quiet "$root" clone
  "${PYTHON:-python3}" -m venv builder
  builder/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./clone
  rm -rf clone builder
  du -h wheels/*
  install from-wheel wheels/lambent-*.whl
}

check_git() { install from-git "git+file://$root@$(git -C "$root" rev-parse HEAD)"; }

check_cmake() {
  local tools=${LAMBENT_PREFIX:-$root/.deps/build}
  "$tools/bin/cmake" --install "$root/build/release" --prefix "$work/prefix" >/dev/null
  "$tools/bin/cmake" -S "$root/packaging/consumer" -B consumer -G Ninja --log-level=WARNING \
    -DCMAKE_PREFIX_PATH="$work/prefix;$tools" -DCMAKE_CXX_COMPILER="$tools/bin/g++" -DCMAKE_MAKE_PROGRAM="$tools/bin/ninja"
  "$tools/bin/ninja" --quiet -C consumer
  consumer/consumer cornell.toml api.exr
  prefix/bin/lambent render cornell.toml --resolution 32x32 --spp 4 -o program.exr
  PYTHONPATH=$(echo prefix/lib/python3*/site-packages) "$tools/bin/python" -c \
    'import lambent; assert (lambent.read_image("api.exr") == lambent.read_image("program.exr")).all()'
}

(($# > 0)) || set -- wheel git cmake
for way in "$@"; do
  [[ $way =~ ^(wheel|git|cmake)$ ]] || { echo "usage: $0 [wheel] [git] [cmake]" >&2 && exit 2; }
  "check_$way"
  echo "ok      $way"
done
