#!/usr/bin/env bash
# A NESASM folder goes on across that assembler's banks of 8 KB. Debian has no NESASM, so ca65 runs the folder's
# macros, respelled, and prints each change of bank.
# shellcheck source=tests/shell.sh
source "$(dirname "$0")/shell.sh"

# A song of about 12 KB, with 12 KB of samples.
{
    echo "tune 1"
    for sample in 1 2 3; do
        head -c 4001 /dev/zero | tr '\0' "$sample" >"$sample.dmc"
        echo "sample s$sample \"$sample.dmc\""
    done
    printf 'speed 1\nsong Long\nrows | pulse1 | pulse2 | dpcm\n'
    awk 'BEGIN {
        for (row = 0; row < 1500; row++) {
            printf "1"
            for (voice = 0; voice < 2; voice++) {
                value = (value + 1) * 75 % 65537
                printf " | %d vol=%d", 40 + value % 900, 1 + int(value / 900) % 15
            }
            print row % 500 ? " |" : " | s" 1 + row / 500
        }
    }'
} >long.tune

# respell FILE: NESASM's source as ca65's, for a file that starts in bank 5.
respell() {
    sed -E 's/^(\w+) \.macro/.macro \1 p1,p2,p3,p4,p5,p6,p7,p8\n.local here/; s/\.endm/.endmacro/
        s/\w+\\@/here/g; s/\\#/.paramcount/; s/\\([1-8])/p\1/; s/\.db /.byte /; s/\.fail/.fatal "full"/; s/!=/<>/
        s/LOW\(/.lobyte(/g; s/HIGH\(/.hibyte(/g; s/BANK\(\w+\)/5/
        s/\.bank (.*)/.out .sprintf("%d@%X", \1, *)/' "$1"
}

# check CHANGES SEGMENT=ADDRESS...: with each segment's file at its address, nesasm/ gives the bytes of ca65/,
# and changes banks as listed.
check() {
    local memory='' segments='' place name
    printf 'CT_ZERO_PAGE_AT = 7\nCT_RAM_AT = 1008\nct_switch_bank = 65520\n' >main.s
    : >wanted.bin
    for place in "${@:2}"; do
        name=${place%=*}
        memory+="$name: start = \$${place#*=}, size = \$8000, file = \"$name.bin\"; "
        segments+="$name: load = $name; "
        [[ $name != SAMPLES* ]] || echo "CT_SAMPLES_AT = \$${place#*=}"
        echo ".org \$${place#*=}"
        if [[ $name == CODE ]]; then respell nesasm/cartune.s; else respell "nesasm/cartune_${name,,}.s"; fi
    done >>main.s
    echo "MEMORY { ZP: start = 7, size = 249, file = \"\"; RAM: start = 1008, size = 256, file = \"\"; $memory }
        SEGMENTS { ZEROPAGE: load = ZP, type = zp; BSS: load = RAM, type = bss; $segments RODATA: load = CODE; }" >link.cfg
    ca65 ca65/cartune.s -o wanted.o
    ld65 -C link.cfg -D ct_switch_bank=65520 wanted.o
    for place in "${@:2}"; do cat "${place%=*}.bin"; done >wanted.bin

    ca65 main.s >changes
    echo 'MEMORY { ROM: start = 0, size = 65536; } SEGMENTS { CODE: load = ROM; }' >flat.cfg
    ld65 -C flat.cfg -o got.bin main.o
    cmp wanted.bin got.bin || fail "the bytes differ"
    [[ $(xargs <changes) == "$1" ]] || fail "the banks change at: $(xargs <changes)"
}

for dialect in ca65 nesasm; do
    expect 0 ROM build long.tune --optimize speed --dialect $dialect -o $dialect/
done
check "6@A000 6@E000" CODE=8000 SAMPLES=C000
check "6@A000 7@C000 6@E000" CODE=9FFD SAMPLES=D0C0
grep -q "goes on by" nesasm/README.md || fail "the README does not say how large files are placed"

for dialect in ca65 nesasm; do
    expect 0 "banks: 1 of songs" build long.tune --optimize speed --bank-size 16K --dialect $dialect -o $dialect/
done
check "6@A000 6@E000" MUSIC_0=8000 SAMPLES=C000 CODE=F000
if grep -q macro nesasm/cartune.s; then fail "a file that fits a bank is not plain data"; fi
