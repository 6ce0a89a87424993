/* Firefly: jump to catch it. Left and Right walk, 1 jumps, and 2 fades the music out and in.
   SPDX-License-Identifier: MIT-0 */
#include "cartune.h"
#include "console.h"

enum {
    WRITE_VRAM = 0x4000,
    SET_REGISTER = 0x8000,
    WRITE_COLOUR = 0xC000,
    SPRITES = 0x3F00,
    END_OF_SPRITES = 0xD0
};
enum { GROUND = 160, FLY_HEIGHT = 110, JUMP_SPEED = 10, REACH = 12, FADE_FRAMES = 3 };

static unsigned char x, y, fly_x, catches, pad_before, is_quiet, has_caught;
static signed char rise;

/* Tile 1 is a block of the sprites' colour 1. The frame interrupt is the last thing to be turned on. */
static void prepare_screen(void) {
    static const unsigned char registers[] = {0x04, 0x80, 0xFF, 0xFF, 0xFF, 0xFF,
                                              0xFB, 0x00, 0x00, 0x00, 0xFF};
    for (unsigned int number = 0; number < sizeof registers; number++)
        video_at(SET_REGISTER | number << 8 | registers[number]);
    video_at(WRITE_VRAM);
    for (unsigned int at = 0; at < 0x4000; at++)
        video_put(at / 32 == 1 && at % 4 == 0 ? 0xFF : 0);
    video_at(WRITE_COLOUR);
    for (int colour = 0; colour < 32; colour++)
        video_put(colour == 17 ? 0x0F : 0x10);
    video_at(SET_REGISTER | 1 << 8 | 0xE0);
}

static void draw(void) {
    video_at(WRITE_VRAM | SPRITES);
    video_put(y);
    video_put(FLY_HEIGHT);
    video_put(END_OF_SPRITES);
    video_at(WRITE_VRAM | SPRITES | 0x80);
    video_put(x);
    video_put(1);
    video_put(fly_x);
    video_put(1);
}

static void fly_through_the_air(void) {
    y -= rise--;
    if (!has_caught && y < FLY_HEIGHT + REACH && (unsigned char)(x - fly_x + REACH) < 2 * REACH) {
        has_caught = 1;
        fly_x += 100;
        ct_play_effect(CT_SFX_CATCH, CT_PRIO_CATCH);
        catches += catches < 2;
    }
    if (y == GROUND && !has_caught) {
        ct_play_effect(CT_SFX_MISS, CT_PRIO_MISS);
        catches = 0;
    }
    ct_set_intensity(catches);
}

static void handle_pad(unsigned char pad) {
    unsigned char pressed = pad & ~pad_before;
    pad_before = pad;
    x += (pad & PAD_RIGHT ? 2 : 0) - (pad & PAD_LEFT ? 2 : 0);
    if (pressed & PAD_1 && y == GROUND) {
        rise = JUMP_SPEED;
        has_caught = 0;
        ct_play_effect(CT_SFX_JUMP, CT_PRIO_JUMP);
    }
    if (pressed & PAD_2) {
        is_quiet = !is_quiet;
        ct_fade(is_quiet ? 0 : 15, FADE_FRAMES);
    }
}

int main(void) {
    x = fly_x = 120;
    y = GROUND;
    rise = -JUMP_SPEED - 1;
    catches = pad_before = is_quiet = 0;
    ct_init();
    prepare_screen();
    ct_play(CT_SONG_MEADOW);
    for (;;) {
        wait_frame();
        draw();
        handle_pad(read_pad());
        if (rise >= -JUMP_SPEED)
            fly_through_the_air();
    }
}
