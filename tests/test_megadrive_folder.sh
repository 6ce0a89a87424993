#!/usr/bin/env bash
# The Mega Drive from the command line: every dialect's folder assembles to the sound test's driver.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

expect 0 ROM build song.txt -o "thème.wav" --length 1 --fade 0
cat >game.tune <<'END'
tune 1
console md
option rate 13317
song "Say ""*/ @DATA@""" "thème.wav"
effect Beep priority=3
rows | tone0
   1 | C-4
END
as=m68k-linux-gnu-as

# Links game.o as the sound test has the driver, and leaves out the three addresses that differ.
driver_of() {
    m68k-linux-gnu-ld -e 0 -Ttext=0 --defsym ct_ram=0xFF0000 -o game.elf game.o
    m68k-linux-gnu-objcopy -O binary game.elf game.bin
    cmp -n "$((driver_bytes - 8))" -i "8:$((driver_at + 8))" game.bin game.gen || fail "$1: the driver differs"
    cmp -n "$((data_bytes - 4))" -i "$((driver_bytes + 4)):$((data_at + 4))" game.bin game.gen || fail "$1: the data differs"
    cmp -i "$(long_at game.bin "$driver_bytes"):0" -n "$(stat -c %s "$1/cartune.bin")" game.bin "$1/cartune.bin" ||
        fail "$1: the streams are elsewhere"
    m68k-linux-gnu-nm game.elf | grep -E ' ct_(asm_|init|update|begin_dma|end_dma|vibrato)' | cut -d' ' -f1,3 >"$1.names"
}

long_at() {
    od -An -tu4 --endian=big -j "$2" -N 4 "$1" | tr -d ' '
}

figure() {
    sed -n "s/^  \"$1\": \([0-9]*\),/\1/p" stdout
}

# Stand-ins for SGDK's headers, with its switch off and on.
for switch in 0 1; do
    mkdir sgdk-$switch
    echo "#define ENABLE_BANK_SWITCH $switch" >sgdk-$switch/config.h
done

for flags in "" "--slots=4,5"; do
    expect 0 '"sample_rate_hz": 1331' build game.tune -o game.gen --json ${flags:+"$flags"}
    driver_bytes=$(figure driver_bytes) data_bytes=$(figure data_bytes)
    driver_at=$((0x226))
    data_at=$(long_at game.gen $((driver_at + 4)))

    expect 0 ROM build game.tune -o gas/ ${flags:+"$flags"}
    $as -m68000 -I gas -o game.o gas/cartune.s
    driver_of gas
    # As SGDK does it.
    cc -E -DSGDK_GCC -isystem "sgdk-$((${#flags} > 0))" -x assembler-with-cpp gas/cartune.s -o sgdk.s
    $as -m68000 --register-prefix-optional --bitwise-or -I gas -o game.o sgdk.s
    driver_of gas

    boundary=$((${#flags} ? 0x80000 : 16))

    # GNU as reads Motorola's syntax too, but for a few directives.
    for dialect in asm68k as; do
        expect 0 ROM build game.tune -o $dialect/ --dialect $dialect ${flags:+"$flags"}
        sed -E "s/cnop 0,|align /balign /; s/ org .*/ balign $boundary/; s/binclude/incbin/" \
            $dialect/cartune.inc $dialect/cartune.asm >motorola.s
        $as -m68000 --mri -I $dialect -o game.o motorola.s
        driver_of $dialect
        cmp gas.names $dialect.names
    done

    # AS cannot align to a page, so its folder rounds the address up.
    [[ $(grep -E '^ +align' as/cartune.asm | xargs) == "align 2 align 2" ]] || fail "AS has to align to more than a word"
    rounded_up=$(sed -n 's/\$/0x/g; s/^ *org //p' as/cartune.asm)
    for address in 2 $((boundary - 2)) $boundary $((5 * boundary + 2)); do
        (((${rounded_up/\*/$address}) == (address + boundary - 1) / boundary * boundary)) || fail "$rounded_up from $address"
    done
done
grep -qF 'slots 4 and 5' gas/README.md || fail "the README does not name the slots"
for language in assembler-with-cpp:s c:h; do
    preprocess=(cc -E -x "${language%:*}" "gas/cartune.${language#*:}" -o preprocessed)
    "${preprocess[@]}"
    "${preprocess[@]}" -DSGDK_GCC -isystem sgdk-1
    ! "${preprocess[@]}" -DSGDK_GCC -isystem sgdk-0 2>messages || fail "the mapper builds without SGDK's switch"
    grep -q 'Set ENABLE_BANK_SWITCH to 1' messages || fail "the message does not say what to do"
done

cat >game.c <<'END'
#include "gas/cartune.h"
static const signed char wobble[] = {1, -1, CT_LOOP};
void game(void) {
    ct_init();
    ct_play(CT_SONG_SAY_DATA);
    ct_begin_dma();
    ct_end_dma();
    ct_set_speed_envelope(wobble);
    ct_set_volume_envelope(ct_tremolo);
    ct_play_effect(CT_SFX_BEEP, CT_PRIO_BEEP);
}
END
cc -Wall -Wextra -Werror -fsyntax-only game.c
$as -o game.o gas/cartune.inc

# A .dpcm decodes to a WAV of its own samples.
expect 0 "RATE 20500" build "thème.wav" -o a.dpcm
expect 0 "SNR  99" build a.dpcm -o a.wav
[[ $(stat -c %s a.wav) == $((44 + 4 * ($(stat -c %s a.dpcm) - 1))) ]] || fail "the WAV has another length"
expect 0 "SNR  99" build a.wav -o b.dpcm --verbatim
expect 0 "RATE 263" build a.wav -o a.gen --region pal
expect 0 "4-bit DPCM" info a.dpcm

expect 0 BPM build a.wav -o cut.tune --bpm 200
expect 0 "RATE 2663" build cut.tune -o cut.gen
expect 1 "this is also an input" build cut.clip1.wav -o cut.tune

expect 2 "4000 to 48000 Hz" build a.wav -o a.gen --rate fast
expect 2 "16 deltas" build a.wav -o a.dpcm --deltas 1,2,3
expect 2 "slots from 1 to 7" build a.wav -o a.gen --slots 0
expect 1 "holds one recording" build a.wav a.wav -o a.dpcm
expect 1 "--target md" build a.wav -o a.nes
