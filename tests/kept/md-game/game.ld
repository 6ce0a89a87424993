/* The game comes first, since it starts with the vectors and the header.    SPDX-License-Identifier: MIT-0 */
SECTIONS {
    .text 0 : { *(.text) *(.rodata*) . = ALIGN(16K); rom_end = .; }
    .bss 0xFF0000 (NOLOAD) : { *(.bss) }
}
