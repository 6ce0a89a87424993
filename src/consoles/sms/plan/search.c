// Finds the build that suits the goal. Each player of music is packed, assembled, verified and has its peaks
// flattened, and the best is kept.
// Builds the soundtrack in several ways, measures each, and keeps the one with the lowest price (aims.h).
#include "consoles/sms/plan/plan.h"

#include "build/ways_out.h"
#include "consoles/sms/plan/aims.h"
#include "consoles/sms/run/timing.h"

enum { ATTEMPTS = 8, MAX_FAILURES = 2, EASE_CYCLES = 100, MOST_EASE_CYCLES = 200 };

// Both players are tried where the data is so large that the other's code might pay: with the player of
// frames, from these bytes on; and with that of notes, if flattening has added these bytes and this share.
enum { LEAST_FRAMES_BYTES = 1500, LEAST_GROWTH_BYTES = 500, LEAST_GROWTH_PERCENT = 25 };

typedef ct_sms_measured candidate;

typedef struct {
    const ct_soundtrack *soundtrack;
    ct_build_options options;
    bool is_game_gear;
    int max_cycles; // whatever the game does; G_MAXINT leaves the music's peak to the goal
    candidate best; // without an image until one fits
    int64_t best_price;
    int best_growth;                 // the bytes that flattening has added to its data
    const ct_sms_player *best_notes; // of the two, the one that has packed the songs smaller
    int best_notes_bytes;
    bool misses_limit; // of cycles, and not for lack of room
    int excess_bytes;  // the least by which a build has not fitted

    // Of the builds that are being tried.
    bool has_twins, insists_on_writing;
    bool banks_effects;    // although they might have been thought to fit without
    const bool *by_frames; // the songs that have the player of frames beside the other; or NULL
    bool packs_for_speed;  // whatever the goal
    bool has_missed;       // one has not reached its aim for the peak
    int last_excess;       // T-states by which the last has missed that

    ct_diags *diags;
} search;

static ct_sms_aims aims_of(const search *s) {
    return (ct_sms_aims){s->options.goal, s->max_cycles};
}

static void clear_candidate(candidate *c) {
    g_clear_pointer(&c->image, ct_sms_image_free);
    g_clear_pointer(&c->costs.tracks, g_array_unref);
}

static bool flatten_peaks(const ct_sms_image *image, int *const *cycles, int budget) {
    bool changed = false;
    int spare = image->bank_bytes ? image->bank_bytes : ct_sms_spare_bytes(image);
    if (!image->bank_bytes && ct_sms_has_both_players(image))
        spare /= 2;
    for (int number = 0; number < (int)image->banks->len; number++) {
        ct_sms_bank *volume = ct_sms_image_bank(image, number);
        changed |= volume->player->flatten_peaks(volume, cycles, budget, spare);
    }
    return changed;
}

static bool link_within_room(candidate *c, bool *overflows, ct_diags *diags) {
    bool fine = ct_sms_link(c->image, diags);
    *overflows = fine && ct_sms_spare_bytes(c->image) < 0;
    return fine && !*overflows;
}

// The RAM of songs in banks is that of the most demanding, so those are left as they are.
static bool free_ram(const search *s, const candidate *c) {
    const ct_sms_image *image = c->image;
    int excess = ct_sms_excess_ram(aims_of(s), image);
    return excess > 0 && !image->bank_bytes && image->player->free_ram &&
           image->player->free_ram(ct_sms_image_bank(image, 0), excess);
}

// Where slides would drift out of tune with a second table, the mixer retunes every period instead.
static bool verify(const search *s, candidate *c, const ct_sms_timing *timing, bool *overflows) {
    for (bool in_tune = false; !in_tune; c->image->music.has_second_table &= in_tune)
        if (!link_within_room(c, overflows, s->diags) ||
            (free_ram(s, c) && !link_within_room(c, overflows, s->diags)) ||
            !ct_sms_verify(c->image, &c->costs, timing, &in_tune, s->diags))
            return false;
    return true;
}

// Returns false after an error, or if the ROM `overflows`.
static bool measure(const search *s, candidate *c, ct_sms_timing *timing, bool *overflows) {
    memset(c->image->room, 0, sizeof c->image->room);
    if (!verify(s, c, timing, overflows) ||
        (ct_sms_choose_room(c->image, timing) && !link_within_room(c, overflows, s->diags)) ||
        !ct_sms_bound(c->image, timing, &c->costs, s->diags))
        return false;
    ct_sms_count_bytes(c->image, &c->costs);
    c->peak = timing->peak;
    c->overhead = timing->overhead;
    return true;
}

// Flattening seldom saves bytes, so it is spared where the build costs too much already. Stops without an
// error if the ROM overflows. It aims `ease` T-states too high at first.
static bool assemble(const search *s, candidate *c, int ease) {
    g_auto(ct_sms_timing) timing;
    ct_sms_timing_init(&timing, c->image->soundtrack);
    for (int attempt = 1, lowest = G_MAXINT, failures = 0;; attempt++) {
        ct_progress_report(c->image->options.progress, "verifying", attempt - 1, ATTEMPTS);
        bool overflows = false;
        if (!measure(s, c, &timing, &overflows))
            return overflows;
        failures = c->peak < lowest ? 0 : failures + 1;
        lowest = MIN(lowest, c->peak);
        int budget = ct_sms_peak_aim(aims_of(s), c);
        if (attempt == ATTEMPTS || failures > MAX_FAILURES || c->peak <= budget ||
            (s->best.image && ct_sms_least_price(aims_of(s), c) >= s->best_price))
            return true;
        // The player of notes takes two ticks only where it has no calls to be spared.
        if (c->image->player == &ct_sms_by_frames)
            ct_sms_count_pairs(c->image, &timing);
        if (!flatten_peaks(c->image, (int *const *)timing.cycles->pdata,
                           budget + ease - attempt * c->image->player->margin_cycles))
            return true;
    }
}

// Returns by how many bytes the songs do not fit, or G_MAXINT if that is not known.
static int pack(const search *s, ct_sms_image *image, const ct_sms_player *player, int bank_bytes) {
    int room = CT_SMS_FIXED_BYTES - ct_sms_effect_offset(image, image->fixed_effects);
    if (room < 0 || !image->soundtrack->songs->len)
        return MAX(-room, 0);
    if (s->by_frames)
        return ct_sms_pack_for_both(image, player, s->by_frames, bank_bytes, room) ? 0 : G_MAXINT;
    if (bank_bytes)
        return ct_sms_pack_banks(image, player, bank_bytes) ? 0 : G_MAXINT;
    if (ct_sms_pack_flat(image, player, room))
        return 0;
    int excess = ct_sms_image_bank(image, 0)->bytes - room;
    return excess > 0 ? excess : G_MAXINT;
}

static int packed_bytes(const ct_sms_image *image) {
    int bytes = 0;
    for (int number = 0; number < (int)image->banks->len; number++)
        bytes += ct_sms_image_bank(image, number)->bytes;
    return bytes;
}

// Returns false only after an error.
static bool try_build(search *s, const ct_sms_player *player, int bank_bytes, int ease) {
    candidate c = {ct_sms_image_new(s->soundtrack, &s->options, s->is_game_gear, s->has_twins),
                   .costs = {.tracks = g_array_new(false, false, sizeof(ct_song_costs))}};
    c.image->music.goal = s->packs_for_speed ? CT_FOR_SPEED : s->options.goal;
    c.image->insists_on_writing = s->insists_on_writing;
    if (s->banks_effects)
        ct_sms_bank_effects(c.image);
    // Twins must not cost a game a bank that it did not need.
    int excess =
        s->has_twins && ct_sms_has_effect_bank(c.image) ? G_MAXINT : pack(s, c.image, player, bank_bytes);
    int packed = packed_bytes(c.image);
    if (player != &ct_sms_by_frames && !s->by_frames && (!s->best_notes || packed < s->best_notes_bytes)) {
        s->best_notes = player;
        s->best_notes_bytes = packed;
    }
    bool fine = excess || assemble(s, &c, ease);
    excess = excess || !fine ? excess : MAX(-ct_sms_spare_bytes(c.image), 0);
    s->excess_bytes = MIN(s->excess_bytes, excess);
    s->last_excess = fine && !excess ? MAX(c.peak - ct_sms_peak_aim(aims_of(s), &c), 0) : 0;
    s->has_missed |= s->last_excess > 0;
    int64_t price = fine && !excess ? ct_sms_price(aims_of(s), &c) : G_MAXINT64;
    if (price < (s->best.image ? s->best_price : G_MAXINT64)) {
        clear_candidate(&s->best);
        s->best = c;
        s->best_price = price;
        s->best_growth = packed_bytes(c.image) - packed;
    } else {
        clear_candidate(&c);
    }
    return fine;
}

// Ties can leave a frame that nothing more helps, where gentler flattening would have found a way. So under a
// mixer, whose aim leaves little room, a near miss is tried again.
static bool try_player(search *s, const ct_sms_player *player, int bank_bytes) {
    bool fine = try_build(s, player, bank_bytes, 0);
    for (int ease = EASE_CYCLES; fine && ease <= MOST_EASE_CYCLES; ease += EASE_CYCLES) {
        if (!s->last_excess || s->last_excess > MOST_EASE_CYCLES || !player->margin_cycles ||
            !s->best.image->music.has_mixer)
            break;
        fine = try_build(s, player, bank_bytes, ease);
    }
    return fine;
}

// For speed, the player of notes is only there for what does not fit otherwise.
static bool try_players(search *s, int bank_bytes) {
    return try_player(s, &ct_sms_by_frames, bank_bytes) &&
           (!s->soundtrack->songs->len || (s->options.goal == CT_FOR_SPEED && s->best.image) ||
            (try_player(s, &ct_sms_by_heard_notes, bank_bytes) &&
             try_player(s, &ct_sms_by_notes, bank_bytes)));
}

// A second set of the effects' records spares the mixer all their work for the other region. That may let a
// smaller player reach the aim for the peak, so it is tried where one has missed it.
static bool try_twins(search *s, int bank_bytes) {
    const ct_sms_image *best = s->best.image;
    s->has_twins = s->has_missed && best->music.has_mixer && s->soundtrack->effects->len &&
                   ct_sms_has_all_regions(best) && !ct_sms_has_psglib(best) && !ct_sms_has_effect_bank(best);
    return !s->has_twins || try_players(s, bank_bytes);
}

// Where the best is slow on average, its player's data is packed again as for speed.
static bool try_quicker_data(search *s, int bank_bytes) {
    if (!s->best.image || !ct_sms_excess_mean(aims_of(s), &s->best))
        return true;
    s->has_twins = s->best.image->effects.options.has_twins;
    s->packs_for_speed = true;
    return try_player(s, s->best.image->player, bank_bytes);
}

// For speed, a player that writes the chip itself wins wherever it reaches the aim for the peak.
static bool try_writing_player(search *s, int bank_bytes) {
    if (!s->best.image || s->options.goal != CT_FOR_SPEED || !s->best.image->music.has_mixer ||
        ct_sms_player_writes_chip(s->best.image))
        return true;
    s->has_twins = s->has_missed = false;
    s->insists_on_writing = true;
    return try_players(s, bank_bytes) && try_twins(s, bank_bytes);
}

static bool might_want_both(const search *s) {
    if (s->soundtrack->songs->len < 2 || s->options.goal == CT_FOR_SPEED || !s->best_notes)
        return false;
    if (!s->best.image)
        return s->excess_bytes < CT_SMS_FIXED_BYTES;
    int bytes = packed_bytes(s->best.image);
    if (s->best.image->player == &ct_sms_by_frames)
        return bytes >= LEAST_FRAMES_BYTES;
    return s->best.peak > ct_sms_peak_aim(aims_of(s), &s->best) + MOST_EASE_CYCLES ||
           s->best_growth >= MAX(LEAST_GROWTH_BYTES, bytes * LEAST_GROWTH_PERCENT / 100);
}

// Builds the song alone with each player. Their code does not count, as other songs will share it.
static bool choose_player(const search *s, int song, int bank_bytes, bool *by_frames) {
    ct_soundtrack alone = *s->soundtrack;
    g_autoptr(GPtrArray) songs = alone.songs = g_ptr_array_new();
    g_ptr_array_add(songs, ct_soundtrack_song(s->soundtrack, song));
    int64_t prices[2];
    for (int is_frames = 0; is_frames <= 1; is_frames++) {
        search trial = {&alone, s->options, s->is_game_gear, s->max_cycles, .diags = s->diags};
        bool fine = try_build(&trial, is_frames ? &ct_sms_by_frames : s->best_notes, bank_bytes, 0);
        prices[is_frames] = trial.best.image ? trial.best_price - trial.best.costs.driver_bytes : G_MAXINT64;
        clear_candidate(&trial.best);
        if (!fine)
            return false;
    }
    *by_frames = prices[true] < prices[false];
    return true;
}

// A song that is too busy for the player of notes must not cost all the others that player.
static bool try_both_players(search *s, int bank_bytes) {
    if (!might_want_both(s))
        return true;
    int songs = (int)s->soundtrack->songs->len, with_frames = 0;
    g_autofree bool *by_frames = g_new0(bool, songs);
    for (int song = 0; song < songs; song++) {
        if (!choose_player(s, song, bank_bytes, &by_frames[song]))
            return false;
        with_frames += by_frames[song];
    }
    if (!with_frames || with_frames == songs)
        return true;
    s->by_frames = by_frames;
    s->has_twins = s->best.image && s->best.image->effects.options.has_twins;
    s->packs_for_speed = false;
    bool fine = try_player(s, s->best_notes, bank_bytes);
    s->by_frames = NULL;
    return fine;
}

static bool try_builds(search *s, int bank_bytes) {
    s->excess_bytes = G_MAXINT;
    s->has_twins = s->insists_on_writing = s->has_missed = s->packs_for_speed = false;
    s->best_notes = NULL;
    return try_players(s, bank_bytes) && try_twins(s, bank_bytes) && try_quicker_data(s, bank_bytes) &&
           try_both_players(s, bank_bytes) && try_writing_player(s, bank_bytes);
}

static void fail_to_fit(const search *s, bool in_banks) {
    const char *first_bank = ct_own_option(&s->options, "first-bank");
    bool has_flat_songs = !in_banks && s->soundtrack->songs->len;
    if (s->excess_bytes < G_MAXINT)
        ct_error(s->diags,
                 "the driver and its %s are about %d bytes more than the 32 KB that are always mapped; %s",
                 has_flat_songs ? "data" : "effects", s->excess_bytes,
                 has_flat_songs ? "leave some out" : "use fewer or shorter effects");
    else if (!in_banks)
        ct_error(s->diags, "the songs are too many or too varied for one player; leave some out");
    else if (first_bank && s->options.output == CT_OUTPUT_FOLDER)
        ct_error(
            s->diags,
            "the songs need more banks than there are from %s to %d; lower --first-bank, or leave some out",
            first_bank, CT_SMS_MAX_BANKS - 1);
    else
        ct_error(s->diags, "the songs need more than the %d banks of a 1 MB cartridge; leave some out",
                 CT_SMS_MAX_BANKS);
}

// Only a folder needs asking before its songs go into banks. The effects get one unasked where nothing else
// is left to move.
static bool find_best(search *s) {
    int bank_bytes = s->options.bank_bytes;
    s->banks_effects = false;
    bool fine = try_builds(s, bank_bytes);
    if (fine && !s->best.image && !bank_bytes && s->options.output != CT_OUTPUT_FOLDER) {
        bank_bytes = CT_SMS_BANK_BYTES;
        fine = try_builds(s, bank_bytes);
    }
    s->banks_effects =
        !s->best.image && s->soundtrack->effects->len && (bank_bytes || !s->soundtrack->songs->len);
    if (fine && s->banks_effects)
        fine = try_builds(s, bank_bytes);
    if (fine && !s->best.image)
        fail_to_fit(s, bank_bytes);
    return fine && s->best.image && s->best.costs.tracks;
}

// The smallest build is flattened down to the limit. If that falls short, the quickest is, and then as far as
// it goes.
static bool find_within(search *s, const ct_build_options *options) {
    int limit = s->max_cycles, least = G_MAXINT;
    for (int round = 0; round < 3; round++) {
        clear_candidate(&s->best);
        s->options.goal = round ? CT_FOR_SPEED : CT_FOR_SIZE;
        s->max_cycles = round < 2 ? limit : 0;
        if (!find_best(s))
            return false;
        if ((least = MIN(least, ct_worst_cycles(&s->best.costs))) <= limit)
            return true;
    }
    s->misses_limit = true;
    ct_fail_max_cycles(options, least, s->diags);
    return false;
}

static bool find(search *s, const ct_build_options *options) {
    return s->max_cycles == G_MAXINT ? find_best(s) : find_within(s, options);
}

static bool builds(const void *refused, const ct_build_options *options, ct_diags *diags) {
    const search *first = refused;
    search s = {first->soundtrack, *options, first->is_game_gear, ct_max_cycles(options), .diags = diags};
    bool found = find(&s, options);
    clear_candidate(&s.best);
    return found;
}

bool ct_sms_search(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                   bool is_game_gear, ct_diags *diags) {
    search s = {soundtrack, *options, is_game_gear, ct_max_cycles(options), .diags = diags};
    bool found = find(&s, options);
    *build = (ct_build){s.best.costs, .program = s.best.image};
    return found ||
           (!s.misses_limit && ct_name_ways_out(diags, options, (ct_trial){builds, &s, CT_SMS_BANK_BYTES}));
}
