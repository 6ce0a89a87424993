#!/usr/bin/env bash
# The Atari's folder assembles to the same bytes in both dialects, wherever its RAM is; and the example builds.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

cp "$examples/atari-game/sounds.tune" "$examples/marsh.tune" .
printf 'tune 1\neffect Zap "sounds.tune" track=3\n' >plain.tune

# assemble_both ARGUMENT...: for ROM at $F123 and RAM at $C5.
assemble_both() {
    "$cartune" build "$@" -o dasm/ --json >report.json
    "$cartune" build "$@" -o ca65/ --dialect ca65 >/dev/null
    cat >game.asm <<'END'
        processor 6502
        include "dasm/cartune.inc"
        seg.u variables
        org $C5
CT_RAM  ds CT_RAM_BYTES
        seg code
        org $F123
        include "dasm/cartune.asm"
        jsr ct_update
END
    cat >game.cfg <<'END'
MEMORY { RAM: start = $C5, size = $3B, file = ""; ROM: start = $F123, size = $EDD; }
SEGMENTS { ZEROPAGE: load = RAM, type = zp; CODE: load = ROM; }
END
    printf '.include "ca65/cartune.inc"\njsr ct_update\n' >game.s
    dasm game.asm -f3 -odasm.bin >dasm.log || fail "$(cat dasm.log)"
    { ca65 ca65/cartune.s -o driver.o && ca65 game.s && ld65 -C game.cfg driver.o game.o -o ca65.bin; } 2>ca65.log
    [[ ! -s ca65.log ]] || fail "$(cat ca65.log)"
    cmp dasm.bin ca65.bin || fail "the dialects differ"
    local reported
    reported=$(awk -F '[:,]' '/"(driver|data)_bytes"/ { sum += $2 } END { print sum }' report.json)
    [[ $(wc -c <dasm.bin) == $((reported + 3)) ]] || fail "the report does not count $(wc -c <dasm.bin) less 3 bytes"
}

assemble_both plain.tune
assemble_both sounds.tune --priorities
assemble_both marsh.tune

# Each of these songs has nearly a page of envelopes, so they get a player each.
for tone in 6 7; do
    printf 'tune 1\nconsole a2600\nspeed 1\nsong S%d\nrows | ch0\n' $tone >"long$tone.tune"
    for ((row = 0; row < 8; row++)); do
        echo "28 | $row tone=$tone shape=e$row"
    done >>"long$tone.tune"
    for ((row = 0, value = tone; row < 8; row++)); do
        printf '\nenvelope e%d' $row
        for ((frame = 0; frame < 28; frame++)); do
            printf ' %d' $(((value = value * 75 % 65537) % 15 + 1))
        done
    done >>"long$tone.tune"
done
assemble_both long6.tune long7.tune marsh.tune --sfx sounds.tune
grep -q ct_p2_advance ca65/cartune.s || fail "the songs have one player"
printf 'tune 1\nconsole a2600\nsong Cued\nrows | ch0\n4 cue=1 | 9\n' >cued.tune
assemble_both marsh.tune cued.tune --sfx sounds.tune --if-idle --with cues,pitch
for name in ct_play_bent ct_bend ct_take_cue; do
    grep -q "global.* $name" ca65/cartune.inc || fail "cartune.inc lacks $name"
    grep -q "$name" ca65/README.md || fail "the README lacks $name"
done

# batari Basic's macros, as its callmacro writes them.
cat >basic.asm <<'END'
        processor 6502
CT_RAM = $E0
        org $F000
        include "dasm/cartune_bb.inc"
        music_start CT_SONG_MARSH,
        sound_play CT_SFX_HIT, #1,
        sound_play_if_idle CT_SFX_BOUNCE,
        sound_stop $D6,
        sound_play_bent CT_SFX_HIT, #0,
        sound_keep_bent CT_SFX_HIT, #0,
        sound_keep_bent CT_SFX_HIT, $D6,
        sound_bend $D7, #1,
        music_take_cue $D8,
        music_stop
        sound_update
        include "dasm/cartune.asm"
END
dasm basic.asm -f3 -obasic.bin >dasm.log || fail "$(cat dasm.log)"
[[ $(od -An -tx1 -j5 -N4 basic.bin) == " a0 01 a2 01" ]] || fail "sound_play does not load Y and X"

expect 0 '"peak_scanlines"' build sounds.tune -o sounds.a26 --json
expect 0 'scanlines' build marsh.tune -o marsh.wav --length 2 --intensity 0,1:2
[[ $(wc -c <marsh.wav) -gt 100000 ]] || fail "the recording is too short"
expect 2 'it takes ca65, dasm' build sounds.tune -o audio/ --dialect asm6
expect 1 '--target a2600' build sounds.tune -o sounds.nes

make -s -C "$examples/atari-game" CARTUNE="$cartune" OUT="$scratch/game" >/dev/null
[[ $(wc -c <game/game.a26) == 4096 ]] || fail "the example is not a 4 KB cartridge"
