#!/usr/bin/env bash
# The folder for a game, through the assemblers, the C compiler and make.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

quietly() {
    "$@" >messages 2>&1 || fail "$1 fails: $(cat messages)"
    [[ ! -s messages ]] || fail "$1 complains: $(cat messages)"
}

# link FILE...: gives linked.bin, with the code at $C100 and the samples at $E000.
link() {
    cat >link.cfg <<'END'
MEMORY { ZP: start = 7, size = 249, file = ""; RAM: start = $3F0, size = 256, file = "";
         ROM: start = $C100, size = $3F00, file = %O; BANK: start = $8000, size = $4000, file = "%O.bank"; }
SEGMENTS { ZEROPAGE: load = ZP, type = zp; BSS: load = RAM, type = bss; CODE: load = ROM; RODATA: load = ROM;
           SAMPLES: load = ROM, start = $E000, optional = yes; MUSIC_0: load = BANK, optional = yes; }
END
    quietly ld65 -C link.cfg -o linked.bin "$@"
}

# same_bytes DIALECT FILE ADDRESS: the dialect's FILE, at ADDRESS, gives what ca65 does.
same_bytes() {
    local origin="* = $3" include='#include' reference=linked.bin skip=$(($3 - 0xC100))
    [[ $1 == xa ]] || { origin=$' processor 6502\n org '$3 && include=' include'; }
    printf 'CT_ZERO_PAGE_AT = 7\nCT_RAM_AT = 1008\nCT_SAMPLES_AT = 57344\nct_switch_bank = 65520\n' >main.s
    printf '%s\n%s "%s"\n' "$origin" "$include" "$1/cartune.inc" >>main.s
    if [[ $2 == cartune_music_0.s ]]; then # it needs the driver's addresses
        printf '%s "%s"\n%s\n' "$include" "$1/$2" "${origin//$3/49408}" >>main.s
        printf '%s "%s"\n' "$include" "$1/cartune.s" >>main.s
        reference=linked.bin.bank skip=0
    else
        printf '%s "%s"\n' "$include" "$1/$2" >>main.s
    fi
    if [[ $1 == xa ]]; then quietly xa -o got.bin main.s; else dasm main.s -f3 -ogot.bin >messages || fail "$(cat messages)"; fi
    local size
    size=$(stat -c %s got.bin)
    [[ $reference == linked.bin ]] || size=$(stat -c %s $reference)
    ((size > 200)) || fail "$1 makes $size bytes of $2"
    cmp -n "$size" got.bin "$reference" 0 "$skip" || fail "$1 differs from ca65 in $2"
}

compare_dialects() {
    for dialect in ca65 xa dasm; do
        rm -rf "$dialect"
        expect 0 ROM build song.txt "$@" --dialect "$dialect" -o "$dialect/"
    done
    quietly ca65 ca65/cartune.s -o sound.o
    link -D ct_switch_bank=65520 sound.o
    for dialect in xa dasm; do
        if [[ -e $dialect/cartune_music_0.s ]]; then
            same_bytes "$dialect" cartune_music_0.s 32768
        else
            same_bytes "$dialect" cartune.s 49408
        fi
        same_bytes "$dialect" cartune_samples.s 57344
    done
}

compare_dialects
compare_dialects --sfx effects.txt --with volume,mute,cues,tempo --region all --compat famitone2
compare_dialects --sfx effects.txt --optimize size --bank-size 8K
compare_dialects "$examples/nes-game/chase.tune" --optimize speed
for dialect in asm6 nesasm sdas; do
    expect 0 ROM build song.txt --dialect "$dialect" -o "$dialect/"
    grep -q '^ct_update = ct_code+' "$dialect/cartune.s" || fail "$dialect has no ct_update"
done

# A branch must reach with any mix of the features that lengthen a voice's code. Only an expansion chip's voices
# have commands, restarts and long timbres.
for options in "" "--sfx effects.txt" "--sfx effects.txt --with volume --region all"; do
    for goal in balanced size speed; do
        for zero_page in 64 small; do
            read -ra words <<<"$options"
            expect 0 ROM build song.txt "${words[@]}" --optimize $goal --zero-page $zero_page -o any/
            for mix in {0..15}; do
                script='/CT_VOICES_(USED|AHEAD|LEAD|OWN_START|SHARED_PITCH|PITCH_ACT|COMMAND|RESTART|LONG_TIMBRE) /!s/^(\.define CT_VOICES_[A-Z_]+) .*/\1 15/'
                for feature in ARPEGGIO DELTA LEAP RAW; do
                    script+=";s/^(\.define CT_VOICES_$feature) .*/\1 $((mix % 2 * 15))/"
                    mix=$((mix / 2))
                done
                sed -E "$script" any/cartune.s >mix.s
                [[ $script != *"DELTA) .*/\1 0"*"LEAP) .*/\1 15"* ]] || continue # a leap is a kind of delta
                quietly ca65 mix.s
            done
        done
    done
done

# Titles stay text, and every call links from C and from assembly.
sed -i 's|"Gate Opens"|"*/ x"" (ls) \\ ; Gate"|' song.txt
expect 0 ROM build song.txt --sfx effects.txt --with volume,mute,cues,tempo --region all --compat famitone2 -o audio/
cat >game.c <<'END'
#include "audio/cartune.h"
void play(void) {
    ct_init(ct_detect_region()), ct_update(), ct_play(CT_SONG_X_LS_GATE), ct_pause(), ct_resume(), ct_stop();
    ct_play_effect(CT_SFX_WIND, ct_is_playing()), ct_stop_effect(CT_EVERY_EFFECT), ct_mute(CT_NOISE);
    ct_set_volume(ct_take_cue()), ct_fade(ct_get_volume(), 2), ct_set_tempo(CT_TEMPO_NORMAL);
    music_play(0), music_pause(1), music_stop(), sample_play(25), sfx_play(CT_SFX_JUMP, 3);
}
END
cat >assembly.s <<'END'
.include "audio/cartune.inc"
.addr FamiToneInit, FamiToneUpdate, FamiToneMusicPlay, FamiToneMusicStop, FamiToneMusicPause, FamiToneSfxInit
.addr FamiToneSfxPlay, FamiToneSamplePlay, ct_play_effect, ct_fade
.addr FamiToneSamplePlayM, FamiToneSampleStop, FT_SONG_SPEED
.byte FT_SFX_CH3, CT_SFX_SAMPLE_25
END
quietly cl65 -t none -c game.c assembly.s audio/cartune.s
link game.o assembly.o audio/cartune.o none.lib

# A game may include the source, and keep its own names.
printf 'APU_LEVEL = 1\n.include "audio/cartune.inc"\n.include "audio/cartune.s"\nVOICE = 2\n.addr ct_update\n' >whole.s
quietly ca65 whole.s

expect 0 ROM build song.txt -o named/ --segment code=SOUND --segment zeropage=SOUND_ZP
quietly ca65 named/cartune.s -o named.o
od65 --dump-segsize named.o >sizes
grep -Eq 'SOUND: +[1-9]' sizes || fail "the code is not in its segment"
grep -Eq 'SOUND_ZP: +[1-9]' sizes || fail "the variables are not in their segment"

# Only what has changed is written, and nothing that cartune did not make.
odd_name="my \$ong.txt"
mv song.txt "$odd_name"
expect 0 ROM build "$odd_name" --sfx effects.txt -o kept/ --depfile kept.d
touch -d 2001-01-01 kept/*
sed -i 's/G-3 00/A-3 00/' effects.txt
expect 0 ROM build "$odd_name" --sfx effects.txt -o kept/ --depfile kept.d
[[ -n $(find kept/cartune.s -newermt 2002-01-01) && -z $(find kept/cartune.h -newermt 2002-01-01) ]] ||
    fail "the wrong files are written"
printf 'include kept.d\nkept.d: ; true\n' >Makefile
make -q kept.d || fail "make finds work where there is none"
mv kept deleted
if make -q kept.d; then fail "make misses a deleted folder"; fi
mv deleted kept
touch -d tomorrow "$odd_name"
if make -q kept.d 2>messages; then fail "make misses a changed song"; fi
cp kept/cartune.s kept/cartune_bank1.s
cp kept/cartune.s kept/my_copy.s
echo mine >kept/cartune_bank2.s
expect 0 ROM build "$odd_name" --sfx effects.txt -o kept/
[[ ! -e kept/cartune_bank1.s && -e kept/cartune_bank2.s && -e kept/my_copy.s ]] || fail "wrongly left: $(ls kept)"
echo mine >kept/README.md
cp kept/cartune.s before.s
expect 1 "cartune did not make this file" build "$odd_name" -o kept/
cmp before.s kept/cartune.s

env -u MAKEFLAGS make -s -C "$examples/nes-game" CARTUNE="$cartune" OUT="$scratch/game" >report 2>messages
[[ ! -s messages && $(stat -c %s game/game.nes) == 32784 ]] || fail "the example game: $(cat messages)"
