// Random calls on random soundtracks. A model says who has each channel. An effect's channel must sound like
// its timeline, and any other like that of a twin console which gets every call but those for effects.
#include "random_game.h"

#include "consoles/nes/lower/fit.h"

enum { FRAMES = 1500, SONGS = RANDOM_SONGS, EFFECTS = RANDOM_EFFECTS, NOBODY = -1, MOST_EXTRA_SEEDS = 48 };

typedef struct {
    int effect, priority, elapsed;
    bool changed_hands; // since the last frame
    bool may_wait;      // for the next note, as the hardware was shaping the one that it came back to
} channel;

typedef struct {
    console game, twin;
    GRand *random;
    ct_region region;
    channel channels[CT_APU_CHANNELS + CT_NES_MAX_EXPANSION_LANES];
    int song, elapsed;
    bool paused, altered; // by a volume or a mute
    int peak, frame;
} match;

static int roll(const match *m, int count) {
    return g_rand_int_range(m->random, 0, count);
}

static const ct_timeline *effect_timeline(const match *m, int effect) {
    return &ct_soundtrack_track(m->game.image->soundtrack, SONGS + effect)->timeline;
}

// The 2A03's channels come first, and then the expansion lanes.
static int count_channels(const match *m) {
    return CT_APU_CHANNELS + m->game.image->expansion.count;
}

static int effect_frames(const match *m, int effect, int voice) {
    return ct_nes_effect_frames(m->game.image->tracks, SONGS + effect,
                                voice < CT_APU_CHANNELS ? voice : voice - CT_APU_CHANNELS + CT_APU_VOICES);
}

static void give(channel *ch, int effect, int priority) {
    *ch = (channel){effect, priority, .changed_hands = true, .may_wait = true};
}

static void call_both(match *m, const char *routine, int a, int x) {
    call_x(&m->game, routine, a, x);
    call_x(&m->twin, routine, a, x);
}

static void play_effect(match *m, int effect, int priority) {
    call_x(&m->game, "ct_play_effect", effect, priority);
    for (int voice = 0; effect < EFFECTS && voice < count_channels(m); voice++) {
        channel *ch = &m->channels[voice];
        if (effect_frames(m, effect, voice) && (ch->effect == NOBODY || priority >= ch->priority))
            give(ch, effect, priority);
    }
}

static void stop_effect(match *m, int effect) {
    call(&m->game, "ct_stop_effect", effect);
    for (channel *ch = m->channels; ch < m->channels + count_channels(m); ch++)
        if (ch->effect != NOBODY && (effect == UINT8_MAX || effect == ch->effect))
            give(ch, NOBODY, 0);
}

static void play_song(match *m, int song) {
    call_both(m, "ct_play", song, 0);
    if (song >= SONGS)
        return;
    m->song = song;
    m->elapsed = m->game.image->layout.song_bytes ? -1 : 0;
    m->paused = false;
}

static void alter(match *m) {
    int extras = m->game.image->options.extras;
    m->altered = roll(m, 2);
    if (extras & CT_WITH_VOLUME)
        call_both(m, "ct_fade", m->altered ? roll(m, 16) : 15, m->altered ? roll(m, 3) : 0);
    if (extras & CT_WITH_MUTE)
        call_both(m, "ct_mute", m->altered ? roll(m, 32) : 0, 0);
    if (extras & CT_WITH_MUTE && m->game.image->expansion.count)
        call_both(m, "ct_mute_expansion", m->altered ? roll(m, 256) : 0, 0);
}

static void make_a_call(match *m) {
    int choice = roll(m, 20);
    if (choice < 10) {
        play_effect(m, roll(m, EFFECTS + 1), roll(m, 3) * 127);
    } else if (choice < 14) {
        stop_effect(m, roll(m, 2) ? UINT8_MAX : roll(m, EFFECTS + 1));
    } else if (choice < 15) {
        play_song(m, roll(m, SONGS + 1));
    } else if (choice < 16 && !roll(m, 3)) {
        call_both(m, "ct_stop", 0, 0);
        m->song = NOBODY;
    } else if (choice < 19) {
        m->paused = choice == 16;
        call_both(m, m->paused ? "ct_pause" : "ct_resume", 0, 0);
    } else {
        alter(m);
    }
}

static void expect_alike(const match *m, int voice, ct_cell got, ct_cell wanted, int flags,
                         const char *whose) {
    bool same = got.level == wanted.level && !((got.flags ^ wanted.flags) & flags) &&
                (!wanted.level || (got.pitch == wanted.pitch && got.unit == wanted.unit));
    if (!same)
        fail_msg("frame %d, %s: level $%02X, pitch $%03X, unit $%02X, flags $%02X; %s has $%02X, $%03X, "
                 "$%02X, $%02X",
                 m->frame, ct_apu_voice_name(voice), got.level, got.pitch, got.unit, got.flags, whose,
                 wanted.level, wanted.pitch, wanted.unit, wanted.flags);
}

// A note that the hardware shapes cannot be joined halfway, so a voice may be silent until the next.
static bool waits(ct_cell got, ct_cell wanted) {
    return (wanted.flags & CT_SHAPED || wanted.unit) && !got.level;
}

static void check_music(match *m, int voice) {
    channel *ch = &m->channels[voice];
    ct_cell got = m->game.heard[voice], twin = m->twin.heard[voice];
    if (voice == CT_DPCM) {
        if (!ch->changed_hands || twin.flags & CT_RESTART)
            assert_int_equal(got.flags & CT_RESTART, twin.flags & CT_RESTART);
        return;
    }
    bool silent = m->song == NOBODY || m->paused || m->elapsed < 0;
    ct_cell wanted = silent ? (ct_cell){0} : *cell_of(&m->game, m->song, m->elapsed, voice);
    if (!m->altered && !waits(twin, wanted))
        expect_alike(m, voice, twin, wanted, 0, "the song, which the twin misplays,");
    int flags = ch->may_wait ? 0 : CT_RESTART; // any other restart is a click
    ch->may_wait &= !(wanted.flags & CT_RESTART && twin.flags & CT_RESTART);
    if (!ch->may_wait || !waits(got, wanted))
        expect_alike(m, voice, got, twin, flags, "the twin");
    ch->may_wait &= !got.level;
}

// The build's own model has checked volumes and mutes. A voice may have another's patch while any effect
// plays.
static void check_expansion_lane(match *m, int lane) {
    channel *ch = &m->channels[CT_APU_CHANNELS + lane];
    const ct_nes_image *image = m->game.image;
    bool is_music = ch->effect == NOBODY,
         silent = is_music && (m->song == NOBODY || m->paused || m->elapsed < 0);
    const ct_song *track =
        silent ? NULL : ct_soundtrack_track(image->soundtrack, is_music ? m->song : SONGS + ch->effect);
    int frame = silent ? 0 : ct_timeline_frame_at(&track->timeline, is_music ? m->elapsed : ch->elapsed++);
    ct_nes_wanted_sound wanted = {ct_nes_lane_cell(&image->expansion, lane, track, frame), 15, CT_NTSC,
                                  image->expansion.lanes[lane].chip != &ct_nes_vrc7};
    ct_cell got = ct_nes_heard_cell(&m->game.chips, lane);
    if (!(is_music && m->altered) && !ct_nes_lane_sounds_like(&m->game.chips, lane, wanted))
        fail_msg("frame %d, lane %d of %s: level $%02X, pitch $%03X, unit $%02X; %s has $%02X, $%03X, $%02X",
                 m->frame, lane, image->expansion.lanes[lane].group->kind->name, got.level, got.pitch,
                 got.unit, is_music ? "the song" : "the effect", wanted.cell.level, wanted.cell.pitch,
                 wanted.cell.unit);
}

static void check_channel(match *m, int voice) {
    channel *ch = &m->channels[voice];
    if (ch->effect != NOBODY) {
        const ct_timeline *timeline = effect_timeline(m, ch->effect);
        int frames = effect_frames(m, ch->effect, voice);
        if (ch->elapsed == frames && !(timeline->loops && frames == ct_timeline_frames(timeline)))
            give(ch, NOBODY, 0);
    }
    if (voice >= CT_APU_CHANNELS) {
        check_expansion_lane(m, voice - CT_APU_CHANNELS);
    } else if (ch->effect == NOBODY) {
        check_music(m, voice);
    } else {
        ct_cell got = m->game.heard[voice],
                wanted = *cell_of(&m->game, SONGS + ch->effect, ch->elapsed++, voice);
        if (voice == CT_DPCM)
            assert_int_equal(got.flags & CT_RESTART, wanted.flags & CT_RESTART);
        else
            expect_alike(m, voice, got, wanted, 0, "the effect");
    }
    ch->changed_hands = false;
}

// In other regions only the cycles are checked here. The build's own model has checked the sound.
static void play_match(match *m) {
    for (int voice = 0; voice < count_channels(m); voice++)
        give(&m->channels[voice], NOBODY, 0);
    play_song(m, 0);
    for (int rarity = 2; m->frame < FRAMES; m->frame++) {
        rarity = m->frame % 100 ? rarity : 2 << roll(m, 5);
        while (!roll(m, rarity))
            make_a_call(m);
        int cycles = update(&m->game);
        m->peak = MAX(m->peak, cycles);
        update(&m->twin);
        for (int voice = 0; m->region == CT_NTSC && voice < count_channels(m); voice++)
            check_channel(m, voice);
        m->elapsed += !m->paused;
    }
}

// Counts the ways in which the effects were played: from notes, and from records by index and by address.
static void check_seed(guint32 seed, void (*build)(cartridge *game, guint32 seed), int players[3]) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_auto(cartridge) game;
    build(&game, seed);
    for (int region = 0; region < count_regions(&game); region++) {
        match m = {.random = random, .region = region};
        power_on(&m.game, &game, region, 0xFF);
        power_on(&m.twin, &game, region, 0x00);
        play_match(&m);
        assert_in_range(m.peak, 1, ct_worst_cycles(&game.build.costs));
        assert_in_range(0xFF - m.game.machine.cpu.lowest_s, 1, game.build.costs.stack_bytes);
    }
    const ct_nes_bank *effects = ((const ct_nes_image *)game.build.program)->effects;
    players[(effects->record_bytes > 0) + ct_nes_bank_has_wide_records(effects)]++;
}

static void any_calls_keep_the_sound_and_the_peak(void **state) {
    (void)state;
    int players[3] = {0};
    // A short run goes on until it has met each player.
    for (guint32 seed = first_seed(), end = seed + seed_count(48);
         seed < end || !(players[0] && players[1] && players[2]); seed++) {
        assert_true(seed < end + MOST_EXTRA_SEEDS);
        print_message("seed %u\n", seed);
        check_seed(seed, build_random_game, players);
    }
}

static void so_they_do_on_expansion_chips(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(CT_EXPANSION_CHIPS + 1)) {
        print_message("seed %u\n", seed);
        check_seed(seed, build_random_chip_game, (int[3]){0});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_calls_keep_the_sound_and_the_peak),
                                       cmocka_unit_test(so_they_do_on_expansion_chips)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
