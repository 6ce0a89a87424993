#!/usr/bin/env bash
# The program as a user meets it: outputs, reports, messages and exit statuses.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

# refuse TEXT ARGUMENT...: the build fails with TEXT, and leaves the old output and nothing else.
refuse() {
    echo old >kept.nsf
    expect 1 "$1" build -o kept.nsf "${@:2}"
    [[ $(cat kept.nsf) == old && ! -s stdout ]] || fail "the old output has changed"
    [[ -z $(find . -name '.cartune-*') ]] || fail "a draft is left"
}

seconds_of() {
    echo $((($(stat -c %s "$1") - 44) / 88200))
}

expect 0 "Gate Opens" build song.txt -o song.nsf
[[ $(head -c 4 song.nsf) == NESM ]] || fail "no NSF header"
grep -qa "Gate Opens" song.nsf || fail "no song title in the NSF"
expect 0 "at frame" build song.txt -o again.NSF
cmp song.nsf again.NSF
cp song.txt "naïve \$(song).txt"
LC_ALL=C expect 0 '"file": "na' build "naïve \$(song).txt" -o "thé end.nsf" --json
cmp song.nsf "thé end.nsf"

expect 0 "ROM" build song.txt -o song.nes
[[ $(stat -c %s song.nes) == 40976 ]] || fail "the ROM is not NROM"
expect 0 "Lantern Run" build song.txt --track 1 -o song.wav --loops 1 --fade 0
[[ $(seconds_of song.wav) == 23 ]] || fail "one pass lasts $(seconds_of song.wav) s"
expect 0 "Lantern Run" build song.txt --track 1 -o song.wav --loops 2 --fade 3
[[ $(seconds_of song.wav) == 48 ]] || fail "two passes and a fade last $(seconds_of song.wav) s"

expect 0 '"effects": []' build song.txt -o song.nsf --json --optimize size
for key in target driver_bytes data_bytes sample_bytes ram_bytes stack_bytes name frames loop_frames peak_cycles \
    mean_cycles; do
    grep -q "\"$key\": " stdout || fail "no $key in the JSON"
done
expect 0 '"name": "Wind"' build song.txt --sfx effects.txt -o both.nsf --json
[[ $(od -An -tu1 -j6 -N1 both.nsf) -eq 7 ]] || fail "the NSF does not list the effects after the songs"
expect 0 "Catch" build --sfx effects.txt --track 2 -o catch.wav
expect 0 "; loops" build --sfx effects.txt -o effects.nes
expect 0 "loops to 0:02.7 (frame 01, row 00)" info song.txt
expect 0 '"loop_frames": 1280' info song.txt --json
expect 0 "Dn-FamiTracker" info song.txt --engine dn

refuse "missing.ftm: error: cannot read it" missing.ftm
refuse "song.txt: error: there is no track 3: the file has 2" song.txt --track 3
refuse "song.nes: error: unknown kind of file" song.nes
refuse "larger than 64 MB" /dev/zero
: >empty.ftm
refuse "the file is empty" empty.ftm
head -c 5000 song.txt >cut.txt
refuse "cut.txt: error: the text is cut short" cut.txt
iconv -t UTF-16 song.txt >wide.txt
refuse "UTF-16" wide.txt
sed 's/^MACHINE .*/MACHINE 1/' song.txt >pal.txt
refuse "is for PAL and the first track for NTSC" song.txt pal.txt
expect 0 '"region": "dendy"' build song.txt pal.txt --region dendy -o dendy.nsf --json
expect 1 "cannot write it" build song.txt -o nowhere/song.nsf

sed -e 's/^EXPANSION .*/EXPANSION 8/' -e '/^COLUMNS/s/$/ 1 1/' -e '/^ORDER/s/$/ 00 00/' \
    -e '/^ROW/s/$/ : C-4 00 . ... : ... .. . .../' song.txt >mmc5.txt
expect 0 "the NES with the MMC5" build mmc5.txt --drop-expansion=vrc6,FDS -Werror -o mmc5.nsf
expect 2 'did you mean "mmc5"?' build mmc5.txt --drop-expansion=mmc -o mmc5.nsf
printf 'tune 1\nsongs "mmc5.txt"\nsong Saw\nrows | vrc6-saw\n4 | A-2\n' >mixed.tune
expect 1 "the VRC6 and the MMC5" build mixed.tune -o mixed.nes
expect 0 "the NES with the MMC5," build --drop-expansion=vrc6 mixed.tune -o mixed.nes
sed -i 's/"mmc5.txt"/& drop-expansion=mmc5/' mixed.tune
expect 0 "the NES with the VRC6," build mixed.tune -o mixed.nes
refuse "[-Wexpansion]" mmc5.txt --drop-expansion -Werror
expect 0 "warning: the channels of the MMC5 are left out" build --drop-expansion mmc5.txt -o dropped.nsf
cmp again.NSF dropped.nsf
expect 0 "ROM" build mmc5.txt --drop-expansion -Wno-expansion -Werror -o dropped.nsf
printf 'tune 1\nsong Rests\nrows | pulse1\n4 | A-3\nquiet:\nrows | pulse1\n4 | ---\njump quiet\n' >rests.tune
expect 0 "ROM" build rests.tune -o rests.nsf
expect 0 "loops to" info rests.nsf
printf 'tune 1\nsong Module "song.txt" bits=3\n' >bits.tune
expect 0 "is no recording, so its bits= does nothing" build bits.tune -o bits.nsf
sed 's/^FRAMERATE .*/FRAMERATE 120/' song.txt >fast.txt
expect 0 "ticks at 120 Hz and is refitted to 60" build fast.txt -o fast.nes

if PATH=/nowhere "$cartune" build song.txt -o song.nsf 2>stderr; then fail "built without an assembler"; fi
grep -q "install the cc65 package" stderr || fail "the assembler's package is not named"

expect 2 "cartune build"
expect 2 '"dance" is not a command' dance
expect 2 "no output is named" build song.txt
expect 2 "no input file" build -o song.nsf
expect 2 "none of .nsf, .nes, " build song.txt -o song.mp3
expect 2 "it takes balanced, size, speed" build song.txt -o song.nsf --optimize fast
expect 2 "--track counts from 1" build song.txt -o song.nsf --track 0
expect 2 "--bank-size takes 4096 to 16384" build song.txt -o song.nsf --bank-size 3K
for bytes in 7 257 64K tight -8 ""; do
    expect 2 "--zero-page takes 8 to 256 bytes" build song.txt -o song.nsf --zero-page="$bytes"
done
for bytes in Small 8 fast 256; do
    expect 0 ROM build song.txt -o "page-$bytes.nsf" --zero-page $bytes
done
cmp page-Small.nsf page-8.nsf
cmp page-fast.nsf page-256.nsf
! cmp -s page-8.nsf page-256.nsf || fail "the zero page's budget changes nothing"
expect 2 "it takes volume, mute, cues" build song.txt -o song.nsf --with volume,echo
expect 2 "--dialect is for a game's folder" build song.txt -o song.nsf --dialect xa
expect 2 "--segment takes KIND=NAME" build song.txt -o audio/ --segment 'code="; .byte'
expect 2 "--loops takes" build song.txt -o song.wav --loops 0
expect 2 "are for a .wav or a .vgm" build song.txt -o song.nsf --loops 3
expect 1 "no song branches" build song.txt -o song.wav --seed 3 -Werror
expect 1 "keeps its songs' own region" build song.txt -o song.tune --region pal -Werror
expect 1 "missing.ftm: error: there is no such file" studio missing.ftm
expect 0 "--drop-expansion" build --help
