#!/usr/bin/env bash
# One core and several give the same files, report and messages.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

# compare STATUS ARGUMENT...
compare() {
    local wanted_status=$1 cores status
    shift
    for cores in 1 4; do
        mkdir out
        status=0
        OMP_NUM_THREADS=$cores "$cartune" build "$@" >out/stdout 2>out/stderr || status=$?
        [[ $status == "$wanted_status" ]] || fail "exit status $status: $(cat out/stderr)"
        mv out "cores-$cores"
    done
    diff -r cores-1 cores-4 || fail "the cores change the result of: $*"
    rm -r cores-1 cores-4
}

compare 0 song.txt song.txt --sfx effects.txt --bank-size 4K -o out/audio/
compare 0 song.txt --max-cycles 1200 -o out/song.nsf
compare 0 "$examples/sms-game/game.tune" -o out/game.sms
compare 1 "$examples/sms-game/game.tune" --max-cycles 10 -o out/audio/
compare 0 "$examples/atari-game/sounds.tune" "$examples/marsh.tune" -o out/game.a26
compare 0 effects.txt -o out/effects.wav
"$cartune" build song.txt effects.txt -o tracks.nsf >/dev/null 2>&1
compare 0 tracks.nsf -o out/tracks.tune
