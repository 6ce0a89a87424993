#!/usr/bin/env bash
# Only a chip's folder, the table of chips, and the formats and consoles that have the chip may name it in
# code. Comments may give a chip as an example.
set -euo pipefail
cd "$(dirname "$0")/.."
names='(^|[^a-z])(apu|2a03|psg|sn76489|tia|dac|vrc6|vrc7|mmc5|s5b|fds|n163|ym2612)($|[^a-z])'
found=$(grep -rn --include='*.[ch]' --include='*.js' '' src web --exclude-dir=node_modules |
    grep -vE '^src/(chips/(chips\.c|[a-z0-9]+/)|consoles/|formats/(ayfx|audio|famitracker|furnace|nsf|psglib|tiatracker|vgm)/)' |
    sed -E 's#(//|/\*|^[^:]*:[0-9]+: *\*).*##' | grep -iE "$names" || true)
[[ -z $found ]] || { echo "these lines name a chip:"$'\n'"$found" && exit 1; }
