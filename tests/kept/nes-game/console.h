/* The console, and what start.s offers.                               SPDX-License-Identifier: MIT-0 */
#ifndef CONSOLE_H
#define CONSOLE_H

typedef unsigned char byte;

#define PPU_CONTROL (*(volatile byte *)0x2000)
#define PPU_MASK (*(volatile byte *)0x2001)
#define PPU_SCROLL (*(volatile byte *)0x2005)
#define PPU_ADDRESS (*(volatile byte *)0x2006)
#define PPU_DATA (*(volatile byte *)0x2007)

enum { BUTTON_RIGHT = 0x01, BUTTON_LEFT = 0x02, BUTTON_START = 0x10, BUTTON_B = 0x40, BUTTON_A = 0x80 };
enum { SPRITES = 64, HIDDEN_Y = 0xFF };

typedef struct {
    byte y, tile, palette, x;
} sprite;

extern sprite sprites[SPRITES];

void wait_for_frame(void);
byte read_pad(void);

#endif
