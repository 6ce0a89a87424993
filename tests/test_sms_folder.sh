#!/usr/bin/env bash
# The Master System's outputs as a user meets them, and its folder with the tools that games are built with.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples/sms-game/game.tune" game.tune

# The header's checksum is the sum of all that comes before it.
for console in sms:4c gg:7c; do
    rom=test.${console%:*}
    expect 0 "Meadow" build game.tune -o "$rom"
    sum=$(od -An -v -tu1 -N $((0x7FF0)) "$rom" | awk '{ for (i = 1; i <= NF; i++) sum += $i } END { print sum % 65536 }')
    [[ $(od -An -tu2 -j $((0x7FFA)) -N 2 "$rom") -eq $sum ]] || fail "$rom has a wrong checksum"
    [[ $(od -An -tx1 -j $((0x7FFF)) "$rom") == " ${console#*:}" ]] || fail "$rom has a wrong region"
    grep -qa "TMR SEGA" "$rom" || fail "$rom has no header"
done

expect 0 '"target": "gg"' build game.tune --target gg --track 2 -o jump.wav --json
[[ $(od -An -tu2 -j 22 -N 2 jump.wav) -eq 2 ]] || fail "the Game Gear's recording is not in stereo"
expect 0 "Catch" build game.tune --track 3 -o catch.tfx
expect 0 "Catch" build game.tune --track 3 -o catch.vgm
for kind in tfx vgm; do
    expect 0 "catch" build --sfx "catch.$kind" --track 1 -o "from-$kind.tfx" --json
    cmp catch.tfx "from-$kind.tfx"
done

# linked FOLDER [LINKER_OPTION...]: the folder's driver as sdldz80 links it.
linked() {
    sdasz80 -o "$1/cartune.rel" "$1/cartune.s"
    sdldz80 -n -i "$1/linked.ihx" -b _CODE=0x4000 "${@:2}" "$1/cartune.rel"
    makebin -p -s 65536 -o $((0x4000)) "$1/linked.ihx" "$1/linked.bin"
}

for goal in size speed; do
    options=(game.tune --optimize "$goal" --region all --compat sfxplay --with "mute,cues")
    expect 0 "ROM" build "${options[@]}" -o sdas/
    linked sdas -b _DATA=0xC123
    expect 0 "ROM" build "${options[@]}" --dialect pasmo -o pasmo/
    printf 'CT_RAM_AT equ 0C123h\n org 4000h\n include "cartune.inc"\n include "cartune.s"\nend_of equ SFX_route+CT_SFX_MISS\n' >main.s
    pasmo -I pasmo main.s pasmo.bin
    cmp sdas/linked.bin pasmo.bin
done
expect 0 "ROM" build game.tune --dialect wla-dx -o wla/
grep -qx '.define CT_SFX_CATCH 1' wla/cartune.inc || fail "no constant for WLA-DX"
expect 0 "ROM" build game.tune --dialect z88dk -o z88dk/
grep -qx 'defc CT_SFX_CATCH = 1' z88dk/cartune.inc || fail "no constant for z88dk"

expect 0 "banks: 1 of songs" build game.tune --bank-size 16K --first-bank 5 --segment ram=SOUND --segment banks=PAGE -o banked/
linked banked -b _SOUND=0xC000 -b _PAGE5=0x8000
grep -q '_PAGE5' banked/README.md || fail "the README does not name the bank"

# The README's recipe puts a bank where the mapper looks for it.
expect 0 "banks: 1 of songs" build game.tune --bank-size 16K -o paged/
linked paged -b _DATA=0xC000 -b _BANK2=0x8000
sdldz80 -n -i game.ihx -b _CODE=0x4000 -b _DATA=0xC000 -b _BANK2=0x28000 paged/cartune.rel
sed -n 's/^    //p' paged/README.md | bash -e 2>/dev/null
tail -c +$((0x4001)) paged/linked.bin >bank.bin
[[ -s bank.bin ]] || fail "the bank is empty"
cmp -n "$(stat -c %s bank.bin)" -i 0:$((0x8000)) bank.bin game.sms

cat >old.c <<'END'
#include "cartune.h"
unsigned char play(void) {
    PSGPlayLoops((void *)Meadow_psg, 2);
    PSGSetMusicVolumeAttenuation(3);
    PSGSFXPlay((void *)Jump_psg, SFX_CHANNELS2AND3);
    PSGFrame();
    PSGSFXFrame();
    return PSGGetStatus() == PSG_PLAYING;
}
END
expect 0 "ROM" build game.tune --compat psglib -o psglib/
sdasz80 -o psglib/cartune.rel psglib/cartune.s
sdcc -mz80 --Werror -I psglib -c old.c
sdcc -mz80 --no-std-crt0 -o old.ihx old.rel psglib/cartune.rel
# PSGlib's multi-bank PSGPlayLoops takes the bank before the loops, whatever its header calls them.
printf '#include "cartune.h"\nPSGPlayLoops(song, bank, 3)\n' >banked.c
sdcc -mz80 -E -DPSGLIB_MULTIBANK -I psglib banked.c | grep -q "PSGPlayLoops(song, *3)" || fail "the loops are lost"

expect 1 "which the Master System does not have" build song.txt -o song.sms
expect 1 "every Game Gear runs at 60 Hz" build game.tune --region pal -o test.gg
expect 2 "a .gg is for the Game Gear" build game.tune --target sms -o test.gg
expect 2 'cannot be "ca65" for the Master System' build game.tune --dialect ca65 -o audio/
expect 2 "--zero-page means nothing for the Master System" build game.tune --zero-page small -o audio/
expect 2 'cannot be "dendy"' build game.tune --region dendy -o audio/
expect 2 "--first-bank means nothing for the NES" build song.txt --first-bank 3 -o audio/
if PATH=/nowhere "$cartune" build game.tune -o test.sms 2>stderr; then fail "built without an assembler"; fi
grep -q "install the sdcc package" stderr || fail "the assembler's package is not named"
