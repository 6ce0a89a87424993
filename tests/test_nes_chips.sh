#!/usr/bin/env bash
# Each expansion chip goes into a cartridge with every option, and only an NSF may mix them. A build checks its own sound.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$cases/nes/chips.tune" .

cat >game.cfg <<'END'
MEMORY { ZP: start = 0, size = 256, file = ""; RAM: start = $300, size = $500, file = ""; ROM: start = $8000, size = $8000; }
SEGMENTS { ZEROPAGE: load = ZP, type = zp; BSS: load = RAM, type = bss; CODE: load = ROM; RODATA: load = ROM; }
END

for chip in vrc6 mmc5 5b fds n163 vrc7; do
    others=$(tr ' ' '\n' <<<"vrc6 mmc5 5b fds n163 vrc7" | grep -vx $chip | paste -sd,)
    build=(build chips.tune --drop-expansion="$others")
    for options in "--region pal --optimize size --zero-page 8" "--region dendy --optimize speed --bank-size 8K" \
        "--compat famitone2 --max-cycles 20000" "--compat famistudio"; do
        read -ra words <<<"$options"
        expect 0 ROM "${build[@]}" "${words[@]}" -o any/
    done

    # Every dialect gives the same bytes, under any prefix.
    build+=(--with "volume,mute,cues,tempo" --region all --prefix game)
    for dialect in ca65 xa dasm; do expect 0 ROM "${build[@]}" --dialect $dialect -o $dialect/; done
    if grep -IE '\b_?(ct|CT)_' ca65/* xa/*; then fail "a usual name is left with the $chip"; fi
    ca65 ca65/cartune.s
    ld65 -C game.cfg ca65/cartune.o -o ca65.bin
    places='GAME_ZERO_PAGE_AT = 0\nGAME_RAM_AT = 768\n'
    printf '%b* = 32768\n#include "xa/cartune.inc"\n#include "xa/cartune.s"\n' "$places" >game.s
    xa -o xa.bin game.s
    printf '%b processor 6502\n org 32768\n include "dasm/cartune.inc"\n include "dasm/cartune.s"\n' "$places" >game.s
    dasm game.s -f3 -odasm.bin >messages || fail "$(cat messages)"
    cmp ca65.bin xa.bin
    cmp ca65.bin dasm.bin
    expect 0 ROM "${build[@]}" --dialect nesasm -o nesasm/ # which limits the length of a name

    guard=0
    [[ $chip != n163 ]] || guard='game_n163_guard = 0x4F'
    printf '#include "ca65/cartune.h"\nvoid play(void) { game_mute_expansion((%s, 1)); }\n' "$guard" >game.c
    cl65 -t none -c game.c 2>messages || fail "$(cat messages)"
    ld65 -C game.cfg ca65/cartune.o game.o none.lib -o c.bin
done

expect 0 "the VRC6, the VRC7, the FDS, the MMC5, the N163 and the Sunsoft 5B" build chips.tune -o all.nsf
for output in all.nes all/; do
    expect 1 "--drop-expansion=" build chips.tune -o $output
    [[ ! -e $output ]] || fail "$output is written"
done
