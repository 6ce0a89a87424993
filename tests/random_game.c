#include "random_game.h"

#include "chips/n163/n163.h"

static int roll(GRand *random, int count) {
    return g_rand_int_range(random, 0, count);
}

// Each random effect has every channel, so some are taken out.
static void thin_effects(GRand *random, const ct_soundtrack *soundtrack) {
    for (int effect = 1; effect < RANDOM_EFFECTS; effect++) {
        const ct_timeline *timeline = &ct_soundtrack_track(soundtrack, RANDOM_SONGS + effect)->timeline;
        for (int voice = 0, dropped = roll(random, 32); voice < CT_APU_CHANNELS; voice++)
            for (int frame = 0; dropped >> voice & 1 && frame < ct_timeline_frames(timeline); frame++)
                *ct_timeline_cell(timeline, frame, voice) = (ct_cell){0};
    }
}

// A random module nearly always uses the hardware units, and the driver is another one without them.
static void silence_shapes(const GPtrArray *tracks) {
    for (guint track = 0; track < tracks->len; track++) {
        const ct_timeline *timeline = &((const ct_song *)tracks->pdata[track])->timeline;
        for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
            *ct_timeline_cell(timeline, frame, CT_FRAME_COUNTER) = (ct_cell){0};
            for (int voice = 0; voice < CT_APU_TONES; voice++) {
                ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
                *cell = cell->unit || cell->flags & CT_SHAPED ? (ct_cell){0} : *cell;
                cell->flags &= CT_SOUNDS;
            }
        }
    }
}

static void shorten_effects(GRand *random, const ct_soundtrack *soundtrack) {
    for (int effect = 0; effect < RANDOM_EFFECTS; effect++) {
        ct_timeline *timeline = &ct_soundtrack_track(soundtrack, RANDOM_SONGS + effect)->timeline;
        int frames = 1 + roll(random, 9);
        if (frames >= ct_timeline_frames(timeline))
            continue;
        ct_timeline_truncate(timeline, frames);
        if (timeline->loops)
            timeline->loop_start = roll(random, frames);
        else
            ct_apu_append_ending(timeline, ct_timeline_position(timeline, 0), true);
    }
}

static ct_build_options random_options(GRand *random, guint32 seed) {
    static const ct_output_kind outputs[] = {CT_OUTPUT_FOLDER, CT_OUTPUT_ROM, CT_OUTPUT_MUSIC_FILE};
    ct_build_options options = {.output = outputs[seed % 3], .goal = seed / 3 % 3};
    options.extras = roll(random, 3) ? roll(random, 8) : 0;
    options.region_choice = roll(random, 2) ? CT_REGION_OF_INPUTS : CT_REGION_AT_RUN_TIME;
    if (roll(random, 2))
        options.zero_page_bytes = CT_LEAST_ZERO_PAGE + roll(random, 2) * roll(random, 150);
    options.bank_bytes = roll(random, 4) ? 0 : CT_MIN_BANK_BYTES;
    return options;
}

// The N163 keeps so few that the songs' waves have room beside the effects'.
static bool drops_voice(GRand *random, const ct_song *track, int voice) {
    int n163 = ct_nes_column(track, &ct_n163_chip, 0);
    if (n163 >= 0 && voice >= n163 + (track->is_effect ? 1 : 3) && voice < n163 + CT_N163_VOICES)
        return true;
    return track->is_effect && ct_song_is_channel(track, voice) && roll(random, 2);
}

// Only a cartridge has banks, and it has one chip.
static void suit_chips(GRand *random, const cartridge *game, ct_build_options *options, int chips) {
    if (chips & (chips - 1))
        *options = (ct_build_options){.goal = options->goal, .extras = options->extras};
    options->bank_bytes *= 2;
    for (int number = 0; number < RANDOM_SONGS + RANDOM_EFFECTS; number++) {
        const ct_song *track = ct_soundtrack_track(&game->soundtrack, number);
        for (int voice = CT_APU_VOICES; voice < track->timeline.voices; voice++) {
            bool is_dropped = drops_voice(random, track, voice);
            for (int frame = 0; is_dropped && frame < ct_timeline_frames(&track->timeline); frame++)
                *ct_timeline_cell(&track->timeline, frame, voice) = (ct_cell){0};
        }
        ct_settle_chips(track, &track->timeline);
    }
}

// Few, short effects have records that are read by index, and many or long ones do not.
static void build_game(cartridge *game, guint32 seed, int chips) {
    bool is_dn = chips & CT_S5B_BIT || (chips && seed % 2);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree char *songs = random_chip_module(
        2 * seed, (random_shape){is_dn, RANDOM_SONGS, chips ? 2 : 3, roll(random, 3), 3000}, chips);
    g_autofree char *one_pass =
        random_chip_module(2 * seed + 1, (random_shape){is_dn, RANDOM_EFFECTS, 1, roll(random, 2), 200},
                           seed % 5 == 4 ? 0 : chips);
    g_autoptr(GString) effects = g_string_new(one_pass);
    g_string_replace(effects, "\"random\"", "\"[loop]\"", 2);
    ct_build_options options = random_options(random, seed);
    cartridge_load(game, NULL, NULL);
    ct_engine engine = is_dn ? CT_ENGINE_DN : CT_ENGINE_AUTO;
    import_more(&game->soundtrack, songs, (ct_import_options){.engine = engine});
    import_more(&game->soundtrack, effects->str, (ct_import_options){.engine = engine, .as_effects = true});
    if (chips)
        suit_chips(random, game, &options, chips);
    thin_effects(random, &game->soundtrack);
    if (!roll(random, 3))
        shorten_effects(random, &game->soundtrack);
    if (roll(random, 2))
        silence_shapes(game->soundtrack.songs);
    if (roll(random, 2))
        silence_shapes(game->soundtrack.effects);
    build_with(&game->build, &game->soundtrack, &options);
}

void build_random_game(cartridge *game, guint32 seed) {
    build_game(game, seed, 0);
}

// Each chip has its turn, and then a pair of them.
void build_random_chip_game(cartridge *game, guint32 seed) {
    int turn = (int)(seed % (CT_EXPANSION_CHIPS + 1)), round = (int)(seed / (CT_EXPANSION_CHIPS + 1));
    int pair = 1 << round % CT_EXPANSION_CHIPS | 1 << (round + 2) % CT_EXPANSION_CHIPS;
    build_game(game, seed, turn < CT_EXPANSION_CHIPS ? 1 << turn : pair);
}

int count_regions(const cartridge *game) {
    return game->build.costs.all_regions ? CT_REGIONS : 1;
}
