#!/usr/bin/env bash
# --prefix: two folders make one game in each dialect, apart and in one source, and their bytes stay the same.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"
cp "$examples/sms-game/game.tune" sms.tune
cp "$examples/atari-game/sounds.tune" "$examples/marsh.tune" .

# folders ARGUMENT...: builds them as ct/ with the usual names, and as menu/ and level/ with those prefixes.
folders() {
    rm -rf ct menu level
    expect 0 ROM build "$@" -o ct/
    expect 0 ROM build "$@" --prefix menu -o menu/
    expect 0 ROM build "$@" --prefix Level_ -o level/
    if grep -IE '\b_?(ct|CT)_' menu/*; then fail "a usual name is left"; fi
}

# each TEXT: the text for each folder, with its prefix for @ and that in capitals for ^.
each() {
    for name in menu level; do
        local text=${1//@/$name}
        printf '%b\n' "${text//^/${name^^}}"
    done
}

run() {
    "$@" >messages 2>&1 || fail "$1 fails: $(cat messages)"
}

# ---- NES ----

cat >nes.cfg <<'END'
MEMORY { ZP: start = 0, size = 256, file = ""; RAM: start = $300, size = $500, file = ""; ROM: start = $8000, size = $8000; }
SEGMENTS { ZEROPAGE: load = ZP, type = zp; BSS: load = RAM, type = bss; CODE: load = ROM; RODATA: load = ROM;
END
for segment in {,MENU_,LEVEL_}MUSIC_0 SAMPLES,C000 MENU_SAMPLES,C000 LEVEL_SAMPLES,D000; do
    echo "${segment/,*/}: load = ROM, optional = yes$([[ $segment != *,* ]] || echo ", start = \$${segment#*,}");"
done >>nes.cfg
echo '}' >>nes.cfg
folders song.txt --sfx effects.txt --bank-size 8K --with volume --optimize size
for name in ct menu level; do run ca65 $name/cartune.s; done
for name in ct menu; do run ld65 -C nes.cfg -D ${name}_switch_bank=1 $name/cartune.o -o $name.bin; done
cmp ct.bin menu.bin
{
    each '#include "@/cartune.h"'
    each 'void @(void) { @_init(^_REGION), @_play(^_SONG_GATE_OPENS), @_play_effect(^_SFX_JUMP, 1); }'
} >game.c
run cl65 -t none -c game.c
each '.include "@/cartune.inc"\n.export @_switch_bank\n@_switch_bank: jmp @_update' >calls.s
run ca65 calls.s
run ld65 -C nes.cfg calls.o menu/cartune.o level/cartune.o -o apart.bin
run ld65 -C nes.cfg calls.o menu/cartune.o level/cartune.o game.o none.lib -o c.bin
each '.include "@/cartune.s"' >>calls.s
run ca65 calls.s
run ld65 -C nes.cfg calls.o -o whole.bin
cmp apart.bin whole.bin

places='^_ZERO_PAGE_AT = 7\n^_RAM_AT = 768\n^_SAMPLES_AT = 49152'
folders song.txt --optimize size --dialect xa
{ echo '* = 32768' && each "$places"'\n#include "@/cartune.inc"\n#include "@/cartune.s"\n jsr @_play'; } >game.s
run xa -o xa.bin game.s
for dialect in dasm asm6 nesasm sdas; do
    for name in menu level; do expect 0 ROM build song.txt --optimize size --dialect $dialect --prefix $name -o $name/; done
    grep -q '^menu_update = menu_code+' menu/cartune.s || fail "$dialect has no menu_update"
    [[ $dialect == dasm ]] || continue
    { printf ' processor 6502\n org 32768\n' && each "$places"'\n include "@/cartune.inc"\n include "@/cartune.s"\n jsr @_play'; } >game.s
    run dasm game.s -f3 -odasm.bin
    cmp xa.bin dasm.bin
done

# ---- Master System ----

link_z80() {
    run sdldz80 -n -i linked.ihx -b _CODE=0x100 -b _DATA=0xC000 "${@:2}"
    makebin -s 65536 linked.ihx "$1"
}

# So many notes with envelopes get the player of notes, which has labels that only its macros define.
{
    printf 'tune 1\nconsole sms\nenvelope fall 15..1\nenvelope bend | 0 4 7\nsong Notes\nrows | tone0\n'
    for ((row = 0, value = 1; row < 300; row++)); do
        names=CDEFGAB value=$((value * 75 % 65537))
        echo "2 | ${names:value%7:1}-$((3 + value % 3)) shape=fall arp=bend"
    done
} >notes.tune
for options in "notes.tune --optimize size" "sms.tune --optimize speed --region all --with volume,mute,cues --bank-size 16K"; do
    read -ra words <<<"$options"
    folders "${words[@]}"
    banks=()
    [[ $options != *bank* ]] || banks=(-b _BANK2=0x8000)
    for name in ct menu level; do run sdasz80 -o $name.rel $name/cartune.s; done
    for name in ct menu; do link_z80 $name.bin "${banks[@]}" $name.rel; done
    cmp ct.bin menu.bin
    link_z80 apart.bin "${banks[@]}" menu.rel level.rel
    each '.include "@/cartune.s"' >whole.s
    run sdasz80 -o whole.rel whole.s
    link_z80 whole.bin "${banks[@]}" whole.rel
    cmp apart.bin whole.bin
    [[ $options != notes* ]] || grep -q menu__pl_keep_pitch menu/cartune.s || fail "the song has another player"
    run sdasz80 -a -o all.rel menu/cartune.s
    if grep '^S ' all.rel | grep -viE '^S (_?menu_|\.)'; then fail "a symbol has no prefix"; fi
done
{ each '#include "@/cartune.h"' && each 'void @(void) { @_init(), @_play(^_SONG_MEADOW); }'; } >game.c
run sdcc -mz80 --Werror -c game.c
link_z80 c.bin -b _BANK2=0x8000 game.rel menu.rel level.rel

folders sms.tune --dialect pasmo
{ echo ' org 100h' && each '^_RAM_AT equ 0C000h\n include "@/cartune.inc"\n include "@/cartune.s"\n call @_play'; } >game.s
run pasmo game.s game.bin
for dialect in wla-dx z88dk; do
    expect 0 ROM build sms.tune --dialect $dialect --prefix menu -o menu/
    if grep -E '\b_?(ct|CT)_' menu/*; then fail "$dialect keeps a usual name"; fi
done

# ---- Atari ----

folders sounds.tune marsh.tune
{
    printf ' processor 6502\n org 61440\n'
    each '^_RAM = 192\n include "@/cartune_bb.inc"\n @_music_start ^_SONG_MARSH\n include "@/cartune.asm"'
} >game.s
run dasm game.s -f3 -odasm.bin
grep -q 'callmacro menu_sound_update' menu/example.bas || fail "the example calls the usual macros"
folders sounds.tune marsh.tune --dialect ca65
sed -i 's/.8000, size = .8000/61440, size = 4096/' nes.cfg
each '^_RAM = 192\n.code\n ldy #^_SONG_MARSH\n jsr @_start\n.include "@/cartune.s"' >game.s
run ca65 game.s
run ld65 -C nes.cfg game.o -o ca65.bin
cmp dasm.bin ca65.bin
for name in menu level; do run ca65 $name/cartune.s; done
run ld65 -C nes.cfg menu/cartune.o level/cartune.o -o apart.bin

# ---- Mega Drive ----

link_68000() {
    run m68k-linux-gnu-ld -e 0 -Ttext=0 -Tbss=0xFF0000 -o game.elf "${@:2}"
    m68k-linux-gnu-objcopy -O binary game.elf "$1"
}

as=(m68k-linux-gnu-as -m68000 -I ct -I menu -I level)
expect 0 ROM build song.txt -o song.wav --length 1 --fade 0
printf 'tune 1\nconsole md\noption rate 8000\nsong A "song.wav"\neffect B\nrows | tone0\n1 | C-4\n' >md.tune
folders md.tune
for name in ct menu level; do run "${as[@]}" -o $name.o $name/cartune.s; done
for name in ct menu; do link_68000 $name.bin $name.o; done
cmp ct.bin menu.bin
if m68k-linux-gnu-nm menu.o | grep -vi ' menu_'; then fail "a symbol has no prefix"; fi
link_68000 apart.bin menu.o level.o
each '.include "@/cartune.inc"\n.include "@/cartune.s"' >whole.s
run "${as[@]}" -o whole.o whole.s
link_68000 whole.bin whole.o
{ each '#include "@/cartune.h"' && each 'void @(void) { @_play(^_SONG_A), @_set_volume_envelope(@_tremolo); }'; } >game.c
run cc -Wall -Werror -fsyntax-only game.c
for dialect in asm68k as; do
    for name in menu level; do expect 0 ROM build md.tune --dialect $dialect --prefix $name -o $name/; done
    # GNU as reads Motorola's syntax too, but for a few directives.
    sed -E 's/cnop 0,|align /balign /; s/ org .*/ balign 2/; s/binclude/incbin/' {menu,level}/cartune.{inc,asm} >motorola.s
    run "${as[@]}" --mri -o game.o motorola.s
    link_68000 game.bin --defsym menu_ram=0xFF0000 --defsym level_ram=0xFF0000 game.o
done
expect 0 ROM build md.tune --prefix other -o menu/
[[ $(echo menu/*.bin) == menu/cartune_streams_other.bin ]] || fail "the old streams are left"

# ---- The names ----

# A project can give the prefix, which only a folder heeds. What the user has named, and --compat's names, stay.
printf 'tune 1\nconsole sms\noption prefix boss\nsong ct_song\nrows | tone0\n1 | C-4\n' >ct_theme.tune
expect 0 ROM build ct_theme.tune -o theme.sms
expect 0 ROM build ct_theme.tune --compat psglib,sfxplay --segment code=CT_MINE -o boss/
run sdasz80 -o boss.rel boss/cartune.s
for name in _boss_play _PSGPlay _SFX_init _ct_theme_psg _CT_MINE; do
    grep -qw $name boss.rel || fail "there is no $name"
done
grep -q 'BOSS_SONG_CT_SONG 0' boss/cartune.h || fail "the title is changed"
grep -q 'ct_theme_psg_bank' boss/cartune.h || fail "the file's name is changed"
expect 0 ROM build ct_theme.tune --prefix typed -o boss/
grep -q typed_play boss/cartune.h || fail "the project wins over the command line"

for name in "" _ 2nd "a b" a-b a__b é seventeen_letters; do
    expect 2 "--prefix takes up to 16 letters" build song.txt --prefix "$name" -o bad/
done
expect 2 "--prefix is for a game's folder" build song.txt --prefix menu -o bad.nsf
expect 1 "music_play, which the driver or --compat has" build song.txt --prefix music --compat famitone2 -o bad/
expect 1 "the limit for nesasm is 30; shorten the prefix by 3" build song.txt --prefix sixteen_letters1 --dialect nesasm -o bad/
[[ ! -e bad ]] || fail "a folder is written after an error"
