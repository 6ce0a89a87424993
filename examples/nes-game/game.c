/* Catch the falling sparks with the lantern; three misses end the game. Left and Right move, A jumps, B runs
   and Start pauses.                                                   SPDX-License-Identifier: MIT-0 */
#include "cartune.h"
#include "console.h"

enum { TILE_BLANK, TILE_LANTERN, TILE_SPARK, TILE_GROUND, TILES };
enum { LANTERN, SPARK, FIRST_LIFE, LIVES = 3, FIRST_POINT = FIRST_LIFE + LIVES, POINTS = 5 };
enum { GROUND_ROW = 26, GROUND_Y = GROUND_ROW * 8 - 9, LEFT_X = 16, RIGHT_X = 232, REACH = 10 };
enum { JUMP_SPEED = 9, FULL_VOLUME = 15, FADE_STEP_FRAMES = 4 };

static const byte TILE_ROWS[TILES][8] = {{0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00},
                                         {0x18, 0x24, 0x7E, 0x5A, 0x5A, 0x5A, 0x7E, 0x3C},
                                         {0x00, 0x10, 0x10, 0x38, 0xFE, 0x38, 0x10, 0x10},
                                         {0xFF, 0xFF, 0xAA, 0x55, 0x88, 0x22, 0x00, 0x44}};
static const byte COLOURS[] = {0x0F, 0x1A, 0x0F, 0x0F, 0x0F, 0x28, 0x0F, 0x0F, 0x0F, 0x27, 0x0F, 0x0F};

static byte held, pressed, released, lives, points, random_state;
static signed char rise;

static void point_ppu_at(unsigned address) {
    PPU_ADDRESS = address >> 8;
    PPU_ADDRESS = address & 0xFF;
}

static void draw_screen(void) {
    unsigned i;
    point_ppu_at(0x0000);
    for (i = 0; i < TILES * 16; i++)
        PPU_DATA = i & 8 ? 0 : TILE_ROWS[i >> 4][i & 7];
    point_ppu_at(0x2000);
    for (i = 0; i < 0x400; i++)
        PPU_DATA = i >> 5 == GROUND_ROW ? TILE_GROUND : TILE_BLANK;
    point_ppu_at(0x3F00);
    for (i = 0; i < 24; i++)
        PPU_DATA = COLOURS[i < 16 ? i & 3 : i - 12];
    for (i = 0; i < SPRITES; i++)
        sprites[i].y = HIDDEN_Y;
    PPU_SCROLL = 0;
    PPU_SCROLL = 0;
    PPU_CONTROL = 0x80; /* NMI on */
    PPU_MASK = 0x1E;    /* background and sprites on */
}

static void next_frame(void) {
    byte before = held;
    wait_for_frame();
    held = read_pad();
    pressed = held & ~before;
    released = before & ~held;
    random_state = random_state * 5 + 1 + held;
}

static void show(byte number, byte tile, byte x, byte y) {
    sprite *shown = &sprites[number];
    shown->tile = tile;
    shown->palette = tile == TILE_SPARK;
    shown->x = x;
    shown->y = y;
}

static void drop_spark(void) {
    int i;
    show(SPARK, TILE_SPARK, 64 + (random_state & 127), 32);
    for (i = 0; i < LIVES; i++)
        show(FIRST_LIFE + i, TILE_LANTERN, LEFT_X + i * 10, i < lives ? 16 : HIDDEN_Y);
    for (i = 0; i < POINTS; i++)
        show(FIRST_POINT + i, TILE_SPARK, RIGHT_X - i * 10, i < points ? 16 : HIDDEN_Y);
}

static void move_lantern(void) {
    byte speed = held & BUTTON_B ? 4 : 2;
    if (held & BUTTON_LEFT && sprites[LANTERN].x > LEFT_X)
        sprites[LANTERN].x -= speed;
    if (held & BUTTON_RIGHT && sprites[LANTERN].x < RIGHT_X)
        sprites[LANTERN].x += speed;
    if (pressed & BUTTON_B)
        ct_play_effect(CT_SFX_WIND, CT_PRIO_WIND);
    if (released & BUTTON_B)
        ct_stop_effect(CT_SFX_WIND);
    if (pressed & BUTTON_A && sprites[LANTERN].y == GROUND_Y) {
        rise = JUMP_SPEED;
        ct_play_effect(CT_SFX_JUMP, CT_PRIO_JUMP);
    }
    sprites[LANTERN].y -= rise;
    rise--;
    if (sprites[LANTERN].y == GROUND_Y)
        rise = 0;
}

static byte is_near(byte a, byte b) {
    return (byte)(a - b + REACH) <= 2 * REACH;
}

static void move_spark(void) {
    sprites[SPARK].y += 1;
    if (is_near(sprites[SPARK].x, sprites[LANTERN].x) && is_near(sprites[SPARK].y, sprites[LANTERN].y)) {
        points++;
        ct_set_intensity((points + 1) / 2);
        ct_play_effect(CT_SFX_CATCH, CT_PRIO_CATCH);
        drop_spark();
    } else if (sprites[SPARK].y > GROUND_Y) {
        lives--;
        ct_play_effect(CT_SFX_MISS, CT_PRIO_MISS);
        drop_spark();
    }
}

static void wait_for_start(void) {
    do
        next_frame();
    while (!(pressed & BUTTON_START));
}

static void pause(void) {
    ct_pause();
    ct_stop_effect(CT_EVERY_EFFECT);
    ct_play_effect(CT_SFX_PAUSE, CT_PRIO_PAUSE);
    wait_for_start();
    ct_resume();
}

static void play_round(void) {
    lives = LIVES;
    points = 0;
    rise = 0;
    show(LANTERN, TILE_LANTERN, 124, GROUND_Y);
    drop_spark();
    ct_set_volume(FULL_VOLUME);
    ct_set_intensity(0);
    ct_seed(random_state);
    ct_play(CT_SONG_CHASE);
    while (lives && points < POINTS) {
        next_frame();
        if (pressed & BUTTON_START)
            pause();
        move_lantern();
        move_spark();
    }
    sprites[SPARK].y = HIDDEN_Y;
    ct_stop_effect(CT_SFX_WIND);
}

void main(void) {
    draw_screen();
    for (;;) {
        play_round();
        if (lives)
            ct_go_to(CT_ENTRY_FINISH);
        else
            ct_fade(0, FADE_STEP_FRAMES);
        while (ct_is_playing() && ct_get_volume())
            next_frame();
        if (lives)
            ct_play(CT_SONG_GATE_OPENS);
        else
            ct_stop();
        wait_for_start();
    }
}
