#!/usr/bin/env bash
# Projects, scores and logs as a user meets them, and the manual's examples.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

mv song.txt lantern-run.txt
extract() {
    awk -v stem="$2" '/^```$/ { file = "" } file { print > file } /^```tune$/ { file = stem "-" ++count ".tune" }' "$examples/../docs/$1"
}
extract tune.md manual
extract nes/expansion.md chip
cp "$examples"/*.tune .
expect 0 ROM build lantern-run.txt --track 1 --loops 1 --fade 0 -o lantern-run.wav
expect 0 SNR build streamed.tune -o score.wav --length 1 -Wno-join -Werror
for score in manual-{1,2,3}.tune chip-*.tune clockwork.tune marsh.tune "$examples"/nes-game/*.tune; do
    expect 0 ROM build "$score" -o score.wav --length 1 -Werror
    expect 0 ROM build "$score" -o again.tune -Werror
done
expect 0 Coast info manual-4.tune -Werror
expect 0 "an effect that loops" info manual-5.tune -Werror
expect 0 Hurry info manual-6.tune -Werror
[[ ! -e manual-7.tune ]] || fail "the manual has an example that is not built"

extract megadrive/composing.md fm
for score in fm-*.tune; do
    expect 0 "Mega Drive" info "$score" -Werror
done

# A project is the whole build, and the command line wins over it.
expect 0 ROM build manual-1.tune -o audio/ --depfile audio.d
grep -q "define CT_PRIO_JUMP 3" audio/cartune.h || fail "no priority"
grep -q ct_set_volume audio/cartune.h || fail "the project's option is ignored"
grep -q "manual-1.tune lantern-run.txt effects.txt" audio.d || fail "the imports are not in the depfile"
printf 'option region pal\noption dialect xa\n' >>manual-1.tune
expect 0 '"region": "pal"' build manual-1.tune -o project.nsf --json
expect 0 '"region": "dendy"' build manual-1.tune -o project.nsf --json --region dendy
expect 0 "an effect that ends" info manual-1.tune
expect 0 "Gate Opens" build manual-1.tune --track 2 -o gate.wav
echo 'option optimise size' >>manual-1.tune
expect 1 'manual-1.tune:8:8: error: there is no option "optimise"; did you mean "optimize"?' build manual-1.tune -o project.nsf

printf 'tune 1\noption first-bank 4\nsongs "lantern-run.txt"\n' >foreign.tune
expect 1 "foreign.tune: error: option first-bank" build foreign.tune -o project.nsf

# A score's console is the target unless another is asked for, and a score that is written keeps it.
printf 'tune 1\nconsole md\neffect Ping\nrows | tone0\n4 | E-5\n' >ping.tune
expect 0 "FOR  the Mega Drive, NTSC" build ping.tune -o ping/
expect 0 "FOR  the Master System" build ping.tune -o ping/ --target sms
expect 0 ROM build ping.tune -o written.tune
expect 0 "For the Mega Drive" info written.tune

# A score is only replaced while it is as cartune wrote it.
expect 0 ROM build clockwork.tune -o written.tune
sed -i 's/^tune 1$/&\n# mine/' written.tune
for score in written.tune ping.tune; do
    cp "$score" before
    expect 1 "would be lost" build marsh.tune -o "$score"
    cmp "$score" before
done

misspell() {
    printf 'tune 1\nsong A\nrows | pulse1\n4 | %s\n' "$1" >typed.tune
    expect 1 "$2" info typed.tune
}
misspell "===" "write --- or rest"
misspell "C-4 arp=0,4,7" "takes an envelope"

expect 0 ROM build manual-3.tune -o cave/
grep -q "define CT_ENTRY_ESCAPE 0" cave/cartune.h || fail "no constant for the entry"
record() {
    expect 0 Cave build manual-3.tune -o "$1.wav" --length 40 --fade 0 "${@:2}"
}
record calm --seed 1
record same --seed 1 --intensity 0,99:2
record other --seed 2
record busy --seed 1 --intensity 0,10:2
record short --intensity 1:escape
cmp calm.wav same.wav
if cmp -s calm.wav other.wav || cmp -s calm.wav busy.wav; then fail "the seed or the intensity changes nothing"; fi
cmp -n 800000 calm.wav busy.wav
(($(stat -c %s short.wav) / 88200 == 5)) || fail "the entry does not end the song"
expect 1 "no song has such an entry" build manual-3.tune -o cave.wav --intensity 1:exit
expect 2 "--intensity takes levels" build manual-3.tune -o cave.wav --intensity 5:1,2:0
expect 0 Cave build manual-3.tune -o cave.vgm --length 20 --intensity 2
expect 0 "0:20" info cave.vgm

expect 1 "a VGM holds one track, and there are 2" build lantern-run.txt -o song.vgm
expect 0 ROM build lantern-run.txt --track 1 -o song.vgz
expect 0 '"loop_frames": 1280' info song.vgz --json
expect 0 ROM build lantern-run.txt --sfx effects.txt -o all.nsf
expect 0 "; loops" build all.nsf -o again.nsf
expect 1 "this is also an input" build all.nsf -o ./all.nsf
head -c 100 song.vgz >cut.vgz
expect 1 "cannot unzip it" info cut.vgz
head -c 70M /dev/zero | gzip -1 >bomb.vgz
expect 1 "unzips to more than 64 MB" info bomb.vgz
