#!/usr/bin/env bash
# --max-cycles names the least peak that can be had, and then keeps to it.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

for score in sms-game/game.tune marsh.tune atari-game/sounds.tune; do
    expect 1 "the least that one takes is" build "$examples/$score" --max-cycles 10 -o audio/
    least=$(grep -o 'takes is [0-9]*' stderr)
    expect 1 "$least" build "$examples/$score" --max-cycles $((${least##* } - 1)) -o audio/
    expect 0 "peak_cycles" build "$examples/$score" --max-cycles "${least##* }" -o audio/ --json
    [[ $(sed -n 's/^  "peak_cycles": \([0-9]*\).*/\1/p' stdout) == "${least##* }" ]] || fail "$score passes its limit"
    rm -r audio
done
expect 2 "max-cycles takes 1 to" build song.txt --max-cycles none -o audio/
