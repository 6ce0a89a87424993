#!/usr/bin/env bash
# The way out that an error names works: each row provokes one, checks its advice, and follows it.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

# rows SEED COUNT VOICE...: notes that never repeat.
rows() {
    echo "rows$(printf ' | %s' "${@:3}")"
    awk -v value="$1" -v count="$2" -v voices=$(($# - 2)) 'BEGIN {
        for (row = 0; row < count; row++) {
            printf "1"
            for (voice = 0; voice < voices; voice++) {
                value = value * 75 % 65537
                printf " | %d vol=%d", 40 + value % 900, 1 + int(value / 900) % 15
            }
            print ""
        }
    }'
}

# score FILE CONSOLE KIND TRACKS ROWS VOICE...
score() {
    printf 'tune 1\nconsole %s\nspeed 1\n' "$2" >"$1"
    for ((track = 1; track <= $4; track++)); do
        echo "$3 ${1%.tune}$track"
        rows "$track" "${@:5}"
    done >>"$1"
}

score nes.tune nes song 1 8 pulse1
score nes_two.tune nes song 2 8 pulse1
score nes_effects.tune nes effect 13 250 pulse1
score sms.tune sms song 1 8 tone0
score sms_two.tune sms song 2 8 tone0
score sms_long.tune sms song 1 700 tone0 tone1
score sms_effects.tune sms effect 39 250 tone0
score sms_more.tune sms effect 48 250 tone0
printf 'tune 1\nconsole sms\nregion pal\nsong Pal\nrows | tone0\n1 | C-4\n' >sms_pal.tune
printf 'tune 1\nconsole a2600\nsong Loop\ntop:\nrows | ch0\n255 | 4\n255 | 5\njump top\n' >atari.tune
{
    printf 'tune 1\n'
    for sample in 1 2 3 4 5; do
        head -c 4000 /dev/zero | tr '\0' "$sample" >"$sample.dmc"
        echo "sample s$sample \"$sample.dmc\""
    done
    printf 'song Drums\nrows | dpcm\n'
    printf '1 | s%d\n' 1 2 3 4 5
} >drums.tune
"$cartune" build nes.tune -o sound.wav >/dev/null

# follow ARGUMENTS ADVICE NEW_ARGUMENTS...: the error ends with ADVICE, and each way to follow it builds.
# LEAST stands for the last number in the error.
follow() {
    local arguments message least
    read -ra arguments <<<"$1"
    "$cartune" build "${arguments[@]}" >stdout 2>stderr && fail "it builds: $(grep ROM stdout)"
    message=$(grep -v warning: stderr | head -1 | sed 's/; see .cartune build --help.$//')
    [[ $message == *"; $2" ]] || fail "the advice is not \"$2\": $message"
    least=$(grep -oE '[0-9]+' <<<"$message" | tail -1) || true
    for way in "${@:3}"; do
        read -ra arguments <<<"${way//LEAST/$least}"
        "$cartune" build "${arguments[@]}" >stdout 2>stderr || fail "$way: $(cat stderr)"
    done
    rm -rf out/
}

# The Master System's banks.
follow "sms_long.tune sms_effects.tune -o out/" "use --bank-size 16K, or leave some out" \
    "sms_long.tune sms_effects.tune -o out/ --bank-size 16K" "sms.tune sms_effects.tune -o out/"
follow "sms.tune sms_more.tune -o out.sms --bank-size 4K" "use --bank-size 8K, or use fewer or shorter effects" \
    "sms.tune sms_more.tune -o out.sms --bank-size 8K" "sms.tune sms_effects.tune -o out.sms --bank-size 4K"
follow "sms_long.tune -o out/ --bank-size 4K --first-bank 63" "use --bank-size 8K, or lower --first-bank, or leave some out" \
    "sms_long.tune -o out/ --bank-size 8K --first-bank 63" "sms_long.tune -o out/ --bank-size 4K --first-bank 60"

# Here the songs' tables leave the effects no room, so those get a bank unasked.
score sms_many.tune sms song 250 1 tone0
expect 0 "1 of effects" build sms_many.tune sms_effects.tune -o out/ --bank-size 16K --optimize speed
rm -r out/

# The NES's banks.
follow "drums.tune -o out/" "use --bank-size 8K, or shorten some" "drums.tune -o out/ --bank-size 8K"
follow "nes.tune nes_effects.tune -o out.nes --bank-size 8K" "drop --bank-size, or shorten or leave out some" \
    "nes.tune nes_effects.tune -o out.nes"

# Cycles.
for input in nes.tune sms.tune atari.tune; do
    follow "$input -o out/ --max-cycles 100" "raise --max-cycles to that" "$input -o out/ --max-cycles LEAST"
done

# Regions.
follow "sms.tune sms_pal.tune -o out.sms" "make them agree, or choose one with --region" \
    "sms.tune sms_pal.tune -o out.sms --region pal" "sms.tune sms_pal.tune -o out.gg --region ntsc"
follow "sms_pal.tune -o out.gg --region pal" "drop --region" "sms_pal.tune -o out.gg"

# Outputs that hold one track.
follow "nes_two.tune --sfx nes.tune -o out.vgm" "give one input, without --sfx, and choose a --track" \
    "nes_two.tune -o out.vgm --track 2"
follow "sms.tune sms_two.tune -o out.tfx" "give one input, and choose a --track" "sms_two.tune -o out.tfx --track 2"
follow "atari.tune -o out.wav --length 43200" "lower --length" "atari.tune -o out.wav --length 1 --fade 0"
follow "nes.tune -o out.tfx" "choose another output" "nes.tune -o out.nsf"

# Outputs that a console or an option lacks.
follow "atari.tune -o out.vgm" "make a .wav" "atari.tune -o out.wav --length 1 --fade 0"
follow "nes.tune -o out.nes --dialect asm6" "end the output with /" "nes.tune -o out/ --dialect asm6"
follow "nes.tune -o out.nes --target sms" "make them agree" "nes.tune -o out.nes --target nes"
follow "atari.tune -o out.nes" "build it apart, as a .a26 or with --target a2600" \
    "atari.tune -o out.a26" "atari.tune -o out/ --target a2600"

# The Mega Drive's options.
follow "sound.wav -o out.gen --verbatim --boost" "drop one" "sound.wav -o out.gen --boost"
follow "sound.wav -o out.gen --verbatim" "drop --verbatim" "sound.wav -o out.gen"
follow "sound.wav -o out.dpcm --bpm 120" "make a .tune with its clips" "sound.wav -o out.tune --bpm 120"
follow "sound.wav --sfx sms.tune -o out.dpcm" "give one input, without --sfx, and choose a --track" \
    "sound.wav -o out.dpcm --track 1"
