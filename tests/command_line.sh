#!/usr/bin/env bash
# The program as a user meets it: outputs, reports, messages and exit statuses.
set -euo pipefail
cartune=$(realpath "$1")
example=$(realpath "$(dirname "$0")/../examples/lantern-run.txt")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$example" song.txt

fail() {
    echo "FAIL line ${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

# expect STATUS TEXT ARGUMENT...: cartune exits with STATUS and prints TEXT, on either stream.
expect() {
    local wanted_status=$1 wanted_text=$2 status=0
    shift 2
    "$cartune" "$@" >stdout 2>stderr || status=$?
    [[ $status == "$wanted_status" ]] || fail "exit status $status: $(cat stderr)"
    cat stdout stderr | grep -qF -- "$wanted_text" || fail "no \"$wanted_text\" in: $(cat stdout stderr)"
}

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
expect 0 "loops to 0:02.7 (frame 01, row 00)" info song.txt
expect 0 '"loop_frames": 1280' info song.txt --json
expect 0 "Dn-FamiTracker" info song.txt --engine dn

refuse "missing.ftm: error: cannot read it" missing.ftm
refuse "song.txt: error: there is no track 3: the module has 2" song.txt --track 3
refuse "song.nes: error: unknown kind of file" song.nes
refuse "larger than 64 MB" /dev/zero
: >empty.ftm
refuse "the file is empty" empty.ftm
head -c 5000 song.txt >cut.txt
refuse "cut.txt: error: the text is cut short" cut.txt
iconv -t UTF-16 song.txt >wide.txt
refuse "UTF-16" wide.txt
sed 's/^MACHINE .*/MACHINE 1/' song.txt >pal.txt
refuse "PAL at 50 Hz and the ones before it are NTSC" song.txt pal.txt
refuse "is for PAL, not NTSC" pal.txt --region ntsc
expect 1 "cannot write it" build song.txt -o nowhere/song.nsf

sed -e 's/^EXPANSION .*/EXPANSION 8/' -e '/^COLUMNS/s/$/ 1 1/' -e '/^ORDER/s/$/ 00 00/' \
    -e '/^ROW/s/$/ : C-4 00 . ... : ... .. . .../' song.txt >mmc5.txt
refuse "expansion sound (MMC5)" mmc5.txt
refuse "[-Wexpansion]" mmc5.txt --drop-expansion -Werror
expect 0 "warning: the MMC5 channels are left out" build mmc5.txt --drop-expansion -o dropped.nsf
cmp again.NSF dropped.nsf
expect 0 "ROM" build mmc5.txt --drop-expansion -Wno-expansion -Werror -o dropped.nsf
sed 's/^FRAMERATE .*/FRAMERATE 120/' song.txt >fast.txt
expect 0 "the songs tick at 120 Hz" build fast.txt -o fast.nes

if PATH=/nowhere "$cartune" build song.txt -o song.nsf 2>stderr; then fail "built without an assembler"; fi
grep -q "install the cc65 package" stderr || fail "the assembler's package is not named"

expect 2 "cartune build"
expect 2 '"play" is not a command' play
expect 2 "no output is named" build song.txt
expect 2 "no input file" build -o song.nsf
expect 2 "none of .nsf, .nes and .wav" build song.txt -o song.mp3
expect 2 "it takes balanced, size, speed" build song.txt -o song.nsf --optimize fast
expect 2 "--track counts from 1" build song.txt -o song.nsf --track 0
expect 2 "--loops takes" build song.txt -o song.wav --loops 0
expect 0 "--drop-expansion" build --help
