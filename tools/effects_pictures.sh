#!/usr/bin/env bash
# Makes the pictures of docs/effects.md from the work site; or only those that are named.
set -euo pipefail
cd "$(dirname "$0")/.."
lambent=${LAMBENT:-build/release/bin/lambent}
wanted=" $* "
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# picture NAME FRAME OPTION...
picture() {
  [[ $wanted == "  " || $wanted == *" $1 "* ]] || return 0
  "$lambent" render examples/worksite.toml "${@:3}" --frames "$2" --resolution 512x288 --spp 8 \
    -o "docs/images/effects-$1.jpg"
}

# detail NAME FRAME POSITION TARGET FOV
detail() {
  printf '[camera]\nposition = %s\nlook_at = %s\nfov = %s\n' "$3" "$4" "$5" > "$work/camera.toml"
  picture "$1" "$2" "$work/camera.toml"
}

for mode in sprites traced; do
  picture "site-$mode" 286 --camera site --set effects.mode=$mode
  picture "conveyor-$mode" 668 --camera conveyor --set effects.mode=$mode
  picture "bucket-$mode" 116 --camera bucket --set effects.mode=$mode
done
picture flare 10 --camera flare
detail heat 30 '[-2.6, 3.1, 7.5]' '[-3.45, 3.05, 3.4]' 36
detail smoke 560 '[2.5, 2.4, 6.5]' '[1.1, 3.9, 1]' 55
detail dust 536 '[4.5, 1.5, 8]' '[1.5, 0.9, 0]' 50
detail ground 402 '[-5.5, 4.6, 10.5]' '[-9.2, 2.1, 2.2]' 55
detail container 562 '[6.5, 5, 5]' '[2.6, 1.8, 0]' 50
detail heap 860 '[15, 4.6, 4.5]' '[13, 1.8, -3.4]' 55
