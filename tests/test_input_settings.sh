#!/usr/bin/env bash
# What may be said of one input: its loop and its region. And the console of a folder in stereo.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$cases"/nes/tempo-never-repeats.nsf endless.nsf
cp "$cases"/psglib/{duo,beep}.psg "$cases"/sms/stereo.vgm "$cases"/audio/loop-chunk.wav .

project() {
    printf '%s\n' "tune 1" "$@" >game.tune
}

# lasts FRAMES LOOP_FRAMES ARGUMENT...: the first track is built without a warning, and is so long.
lasts() {
    local wanted="\"frames\": $1, \"loop_frames\": $2,"
    shift 2
    expect 0 frames build "$@" --json -Werror
    [[ $(grep -m2 -E '"(loop_)?frames"' stdout | tr -s ' \n' ' ') == " $wanted " ]] || fail "not $wanted: $(cat stdout)"
}

project 'song A "song.txt" loop=2-0:05.5'
lasts 330 210 game.tune -o out.nsf
project 'song A "song.txt" track=2 loop=0-4' # which ends before that
lasts 240 240 game.tune -o out.nsf
project 'song A "song.txt" loop=off'
lasts 1441 0 game.tune -o out.nsf
project 'effect A "effects.txt" loop=0.05-0.5'
lasts 30 27 game.tune -o out.nsf
project 'songs "endless.nsf" loop=5-20'
lasts 1200 900 game.tune -o out.nsf
project 'song A "endless.nsf" loop=off'
lasts 415 0 game.tune -o out.nsf -Wno-loop
project 'song A "duo.psg" loop=0.5-10'
lasts 600 570 game.tune -o out.sms
project 'effect A "beep.psg" loop=0-0.5'
lasts 30 30 game.tune -o out.sms
project 'song A "stereo.vgm" loop=0-1'
lasts 60 60 game.tune -o out.gg
project 'song A "loop-chunk.wav" loop=0.1-0.6'
lasts 36 30 game.tune -o out.gen -Wno-join
project 'song A "loop-chunk.wav" loop=off'
lasts 61 0 game.tune -o out.gen

# A recording's loop is the same as two stretches.
project 'song A "loop-chunk.wav" loop=0.1234-0.6789'
expect 0 ROM build game.tune -o loop.wav
project 'pattern a "loop-chunk.wav" time=0-0.1234' 'pattern b "loop-chunk.wav" time=0.1234-0.6789' \
    'song A' 'play a' 'top: play b' 'jump top'
expect 0 ROM build game.tune -o stretches.wav
cmp loop.wav stretches.wav || fail "loop= and time= cut a recording differently"

# The first pass keeps a note that the hardware shapes, and later ones cannot join it halfway.
printf '%s\n' "tune 1" "song S" "speed 30" "rows | pulse1" "2 | C-4 decay=15 sweep=down:7:7" "2 | E-4" >shaped.tune
project 'song A "shaped.tune" loop=0.5-1.5'
lasts 120 60 game.tune -o out.nsf

project 'song A "song.txt" loop=5-2'
expect 1 "such as loop=12.5-1:04" build game.tune -o out.nsf
project 'song A "song.txt" track=2 loop=5-6'
expect 1 "the loop starts past" build game.tune -o out.nsf
project 'pattern a "song.txt" loop=off' 'song A' 'play a'
expect 1 "a pattern has no loop" build game.tune -o out.nsf
printf '%s\n' "tune 1" "song S" "top:" "choose {" "1: rows | pulse1" "1 | C-4" "1: rows | pulse1" "1 | D-4" "}" "jump top" >flow.tune
project 'song A "flow.tune" loop=off'
expect 1 "branches" build game.tune -o out.nsf

project 'pattern a "endless.nsf" time=10-30' 'song A' 'play a'
lasts 1201 0 game.tune -o out.nsf
project 'pattern a "duo.psg" time=50-60' 'song A' 'play a'
lasts 601 0 game.tune -o out.sms
expect 0 "Track 1" build endless.nsf -o out.wav --length 20 --fade 0
((($(wc -c <out.wav) + 44100) / 88200 == 20)) || fail "--length is not the WAV's"

# rates ARGUMENT...: what info takes each track's rate to be.
rates() {
    "$cartune" info --json "$@" | sed -n 's/.*"rate_hz": \([0-9]*\).*/\1/p' | xargs
}
[[ $(rates duo.psg beep.psg --input-region ./beep.psg=pal) == "60 50" ]] || fail "one file's region"
[[ $(rates duo.psg beep.psg --region pal --input-region duo.psg=ntsc) == "60 50" ]] || fail "--region for the rest"
[[ $(rates duo.psg beep.psg --input-region pal) == "50 50" ]] || fail "every file's region"
project 'song A "duo.psg" region=pal'
[[ $(rates game.tune) == 50 && $(rates game.tune --input-region duo.psg=ntsc) == 60 ]] || fail "a project's region"
expect 0 "0:04.8" build game.tune --region all -o out.sms
lasts 288 288 duo.psg --input-region pal --region ntsc -o out.sms
expect 0 "0:04.0" build duo.psg --region all -o out.sms
expect 0 ROM build --sfx beep.psg -o beep.tfx
project 'song A "duo.psg" region=pal' 'effect B "beep.tfx" region=ntsc'
expect 0 ROM build game.tune -o out.tune
[[ $(grep -c "region pal" out.tune) == 1 ]] || fail "an effect's own region gives way to its song's"
expect 2 "is neither" info song.txt --input-region song.txt=pal
expect 0 "not among the inputs" info duo.psg --input-region dou.psg=pal
project 'song A "stereo.vgm" region=pal'
expect 1 "only a .psg or a .tfx" info game.tune

expect 1 "--target gg to keep it or --target sms" build stereo.vgm -o audio/
[[ ! -e audio ]] || fail "a folder was made"
expect 0 "Game Gear" build stereo.vgm -o out.wav
expect 0 "Master System" build stereo.vgm --target sms -o audio/
project "console gg" 'song A "stereo.vgm"'
expect 0 "Game Gear" build game.tune -o audio/
