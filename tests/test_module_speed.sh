#!/usr/bin/env bash
# A project's speed= and tempo= give what the tracker would play if the module had those values.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$cases"/psglib/duo.psg .

# module SPEED TEMPO FIRST LATER: eight rows, with effects in the first and the fifth.
module() {
    local rest=": ... .. . ... : ... .. . ... : ... .. . ... : ... .. . ..." row effects=("$3" ... ... ... "$4" ... ... ...)
    printf '%s\n' "# FamiTracker text export 0.4.2" 'INST2A03 0 -1 -1 -1 -1 -1 ""' "TRACK 8 $1 $2 \"a\"" \
        "COLUMNS : 1 1 1 1 1" "ORDER 00 : 00 00 00 00 00" "PATTERN 00"
    for row in {0..7}; do
        echo "ROW 0$row : C-$((2 + row % 3)) 00 . ${effects[row]} $rest"
    done
    echo "# End of export"
}

# same SETTINGS MODULE EDITED_MODULE
same() {
    local source settings=$1
    # shellcheck disable=SC2086 # each is four arguments
    module $2 >given.txt && module $3 >edited.txt
    for source in given edited; do
        printf '%s\n' "tune 1" "song A \"$source.txt\" $settings" >game.tune
        expect 0 ROM build game.tune -o "$source.vgm" -Wno-loop
        settings=
    done
    cmp given.vgm edited.vgm || fail "$1 does not make '$2' play as '$3'"
}

same speed=8 "6 150 ... ..." "8 150 ... ..."
same tempo=200 "6 150 ... ..." "6 200 ... ..."
same "speed=3 tempo=120" "6 150 ... ..." "3 120 ... ..."
same speed=8 "6 150 F04 F02" "6 150 F08 F04"
same tempo=200 "6 150 F64 F4B" "6 150 FC8 F96"
same tempo=100 "6 0 ... ..." "6 100 ... ..."

# Stretches of one file at two speeds are not cut from one import.
module 6 150 ... ... >given.txt
printf '%s\n' "tune 1" 'pattern slow "given.txt"' 'pattern fast "given.txt" speed=3' "song A" "top: play slow fast" "jump top" >game.tune
expect 0 '"loop_frames": 72' build game.tune -o out.nsf --json

printf '%s\n' "tune 1" 'song A "duo.psg" speed=3' >game.tune
expect 1 "only a FamiTracker module takes speed=" build game.tune -o out.sms
printf '%s\n' "tune 1" 'song A "given.txt" tempo=31' >game.tune
expect 1 "a tempo" build game.tune -o out.nsf
