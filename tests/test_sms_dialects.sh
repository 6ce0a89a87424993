#!/usr/bin/env bash
# What the Master System's folders for other assemblers add: each tool's steps for banks, and z88dk's C functions.
# Debian has neither WLA-DX nor z88dk, so their files are respelled for pasmo and for SDCC.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples/sms-game/game.tune" game.tune

# ---- Banks ----

for dialect in sdas pasmo wla-dx z88dk; do
    expect 0 "banks: 1 of songs" build game.tune --bank-size 16K --first-bank 10 --dialect $dialect -o $dialect/
    [[ $dialect == sdas ]] || ! grep -E 'With SDCC|makebin|@' $dialect/README.md || fail "$dialect has SDCC's steps"
done
sdasz80 -o cartune.rel sdas/cartune.s
sdldz80 -n -i linked.ihx -b _CODE=0 -b _DATA=0xC000 -b _BANK10=0x8000 cartune.rel
makebin -p -s 65536 linked.ihx linked.bin
tail -c +$((0x8001)) linked.bin >wanted.bin
(($(stat -c %s wanted.bin) > 200)) || fail "the bank is empty"

# steps DIALECT: the README's lines of source and its commands.
steps() {
    sed -n 's/^    //p' "$1/README.md"
}

{
    printf 'CT_RAM_AT equ 0C000h\norg 0\ninclude "cartune.s"\n'
    steps pasmo | grep -v pasmo
} >pasmo/game.s
steps pasmo | grep pasmo | sed 's/in 2 3/in 10/' | (cd pasmo && bash -e 2>/dev/null)
cmp -i $((10 * 0x4000)):0 pasmo/game.sms wanted.bin
cmp -n 200 pasmo/game.sms linked.bin

[[ $(steps wla-dx | xargs) == ".bank 10 slot 2 .org 0 .include cartune_bank10.s" ]] || fail "WLA-DX's steps"
[[ $(steps z88dk | tail -3 | xargs) == "SECTION BANK_0A org \$8000 INCLUDE cartune_bank10.s" ]] || fail "z88dk's steps"
[[ $(tail -2 z88dk/cartune.asm | xargs) == "SECTION BANK_0A INCLUDE cartune_bank10.s" ]] || fail "zcc gets no bank"
for file in cartune.s cartune_bank10.s; do
    cmp <(tail -n +2 pasmo/$file) <(tail -n +2 z88dk/$file)
    cmp <(tail -n +2 pasmo/$file) <(tail -n +2 wla-dx/$file | sed 's/\.d\([bw]\)/def\1/')
done

# ---- z88dk's functions ----

# In place of the driver, routines with its convention note their arguments, and spoil IY.
cat >driver.c <<'END'
static void note(unsigned first, unsigned second) {
    *(unsigned *)0xC000 = first;
    *(unsigned *)0xC002 = second;
    __asm__("ld iy,#0");
}
void driver_ct_update(void) __sdcccall(1) { note(1, 2); }
void driver_ct_play(unsigned char song) __sdcccall(1) { note(song, 0); }
void driver_PSGPlay(void *song) __sdcccall(1) { note((unsigned)song, 0); }
void driver_PSGSFXPlay(void *effect, unsigned char channels) __sdcccall(1) { note((unsigned)effect, channels); }
unsigned char driver_ct_is_playing(void) __sdcccall(1) { return 0xA5; }
unsigned char driver_ct_play_effect(NUMBER effect, NUMBER priority) __sdcccall(1) {
    note(effect, priority);
    return 0x5A;
}
END
cat >game.c <<'END'
#include "cartune.h"
#define CHECK(first, second) if (*(volatile unsigned *)0xC000 != (first) || *(volatile unsigned *)0xC002 != (second)) return __LINE__
unsigned char play(void) {
    ct_update();
    CHECK(1, 2);
    ct_play(0x83);
    CHECK(0x83, 0);
    if (ct_is_playing() != 0xA5 || ct_play_effect(CT_EFFECTS - 1, 0x92) != 0x5A)
        return __LINE__;
    CHECK(CT_EFFECTS - 1, 0x92);
#ifdef PSG_PLAYING
    PSGPlay((void *)0x1234);
    CHECK(0x1234, 0);
    PSGSFXPlay((void *)0x5678, SFX_CHANNELS2AND3);
    CHECK(0x5678, 3);
#endif
    return 0;
}
END
# Leaves at $C004 what `play` returns, and then IY and the stack pointer.
cat >start.s <<'END'
        .area _CODE
        ld sp,#0xFFF0
        ld iy,#0xABCD
        call _play
        ld (0xC004),a
        ld (0xC005),iy
        ld (0xC007),sp
        halt
END

# play_in_c TYPE FILE...: runs game.c with the functions of that build, where TYPE is that of an effect's number.
play_in_c() {
    expect 0 ROM build "${@:2}" --dialect z88dk -o c/
    {
        echo ".area _CODE"
        sed -nE '/^_(ct_update|ct_play|ct_play_effect|ct_is_playing|PSGPlay|PSGSFXPlay):/,/ ret$/p' c/cartune.asm |
            sed -E 's/:$/::/; s/call /call _driver_/; s/,0$/,#0/'
    } >functions.s
    sdasz80 -go functions.s
    sdasz80 -go start.s
    sdcc -mz80 "-DNUMBER=$1" -c driver.c
    sdcc -mz80 --Werror --reserve-regs-iy -I c -c game.c
    sdldz80 -n -i game.ihx -b _CODE=0 start.rel game.rel functions.rel driver.rel
    printf 'step 2000\ndump rom 0xC004 0xC008\nquit\n' | sz80 game.ihx >dump
    grep -qiE '^0x0*c004 +00 cd ab f0 ff' dump || fail "the result, IY and SP are: $(grep -i c004 dump)"
}

play_in_c "unsigned char" game.tune --compat psglib

# PSGlib's names for the tracks are at the addresses that they have with SDCC.
expect 0 ROM build game.tune --compat psglib -o sdas/
sdasz80 -o cartune.rel sdas/cartune.s
for name in _Meadow_psg _Jump_psg; do
    offset=$((0x$(sed -n "s/^S $name Def//p" cartune.rel)))
    grep -q "defc $name = ct_code+$offset$" c/cartune.asm || fail "$name is not at $offset"
done

{
    printf 'tune 1\nconsole sms\n'
    printf 'effect E%d\nrows | tone0\n1 | C-4\n' {1..258}
} >wide.tune
play_in_c unsigned wide.tune
