#!/usr/bin/env bash
# Finding and running a tracker, with stand-ins for Furnace and FamiStudio. .ci/check_trackers.py runs a real Furnace.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

"$cartune" build song.txt -o exported.nsf >/dev/null
"$cartune" build song.txt --track 2 -o exported.vgm >/dev/null
printf '%s\n' '- name: Gate' '# Sound Chips' '- NES' '  - id: 08' '# Subsongs' '## 0: Opening' >listing.txt
echo 'FMS! a project' >song.fms
echo 'a song' >song.fur
mkdir bin empty
for assembler in ca65 ld65; do ln -s "$(command -v $assembler)" empty; done
export HOME=$PWD
unset CARTUNE_FURNACE CARTUNE_FAMISTUDIO

# stand_in PATH COMMAND
stand_in() {
    printf '#!/bin/sh\nPATH=%q\necho "$*" >>%q\n%s\n' "$PATH" "$PWD/runs" "$2" >"$1"
    chmod +x "$1"
}
furnace="case \$6 in -txtout) cp '$PWD/listing.txt' \$7 ;; -vgmout) cp '$PWD/exported.vgm' \$7 ;; esac"

# It is found on the PATH, in a usual place or by its variable, and never beside the song.
if [[ ! -e /usr/games/furnace && ! -e /opt/furnace ]]; then
    stand_in furnace "$furnace"
    env PATH="$PWD/empty" "$cartune" info song.fur 2>stderr && fail "a song's neighbour was run"
    grep -q 'needs Furnace.*set CARTUNE_FURNACE.*or export a VGM' stderr || fail "$(cat stderr)"
    rm furnace && mkdir furnace && stand_in furnace/furnace "$furnace"
    env PATH="$PWD/empty" "$cartune" info song.fur | grep -q Opening || fail "it is not found in its usual place"
fi
stand_in bin/furnace "$furnace"
stand_in bin/FamiStudio "cp '$PWD/exported.nsf' \$3"
PATH=$PWD/bin:$PATH
expect 0 "Opening" build song.fur -o a.nsf
expect 0 "Gate Opens" build song.fms -o a.nsf --depfile a.d
grep -q song.fms a.d || fail "the depfile lacks the project"
CARTUNE_FAMISTUDIO=nowhere expect 1 "CARTUNE_FAMISTUDIO is set to nowhere" info song.fms

# A project's files, a file's name that looks like an option, and effects.
cp song.fms ./-output.fms
printf 'tune 1\nsong Gate "-output.fms" track=2\neffect Bell "song.fur"\n' >game.tune
expect 0 "Bell" build game.tune -o audio/
grep -q -- -output runs && fail "a file's name has reached the tracker"

# A tracker that fails, makes nothing or hangs is named, and the earlier output stays.
cp a.nsf kept.nsf
stand_in bin/FamiStudio "printf '\033[31mError: too new\033[m\n'; exit 3"
expect 1 "FamiStudio could not export this file (Error: too new)" build song.fms -o a.nsf
stand_in bin/FamiStudio true
expect 1 "(it gives no reason)" build song.fms -o a.nsf
stand_in bin/FamiStudio "echo \$\$ >'$PWD/pid'; exec sleep 60"
mkdir temporary
TMPDIR=$PWD/temporary CARTUNE_TRACKER_SECONDS=1 expect 1 "FamiStudio has not finished after 1 seconds" build song.fms -o a.nsf
kill -0 "$(cat pid)" 2>/dev/null && fail "the tracker runs on"
[[ -z $(ls temporary) ]] || fail "its folder is left"
chmod -x bin/FamiStudio
CARTUNE_FAMISTUDIO=bin/FamiStudio expect 1 "cannot start FamiStudio" build song.fms -o a.nsf
cmp a.nsf kept.nsf

# An export is cached until the song or the tracker changes.
export CARTUNE_CACHE=$PWD/cache
exports() {
    : >runs
    expect 0 "" "$@"
    grep -c -- -vgmout runs || true
}
[[ $(exports build song.fur -o a.nsf) == 1 && $(exports build song.fur -o a.nsf) == 0 ]] || fail "it is exported again"
[[ $(exports build song.fur --drop-expansion -o b.wav --length=1) == 0 ]] || fail "other options export it again"
echo 'another song' >song.fur
[[ $(exports build song.fur -o a.nsf) == 1 ]] || fail "a changed song is not exported"
stand_in bin/furnace "$furnace; cat '$PWD/version'"
echo 'Furnace version 1' >version
[[ $(exports build song.fur -o a.nsf) == 1 ]] || fail "a replaced tracker is not run"
echo 'Furnace version 2' >version
[[ $(exports build song.fur -o a.nsf) == 1 ]] || fail "a newer tracker behind one launcher is not run"
