// Makes one build for the search, by trying several and keeping the one with the lowest price (aims.c).
//
// The music has two players. That of notes has the smaller data for most songs, and that of frames is the
// quicker. Each is packed, assembled, run and flattened in turn. What the best of them still lacks then
// decides which other variants are worth a try. If nothing fits, all this is done again with more in banks.
#include "consoles/sms/plan/plan.h"

#include "base/parallel.h"
#include "consoles/sms/run/timing.h"

#include <stdatomic.h>

enum { MAX_ROUNDS = 7 };
// A build that misses its aim by no more than the second is flattened again, this much more gently each time.
enum { EASE_CYCLES = 100, MOST_EASE_CYCLES = 200 };
// A driver with both players is tried only where the data is so large that the second one's code might pay:
// from these bytes of frames on, or if flattening has added these bytes and this share to the notes.
enum { LEAST_FRAMES_BYTES = 1500, LEAST_GROWTH_BYTES = 500, LEAST_GROWTH_PERCENT = 25 };

typedef struct {
    ct_request request;
    ct_sms_variant variant;
    ct_build best; // without a program until one fits
    int64_t best_price;
    int best_growth;                 // the bytes that flattening has added to its data
    const ct_sms_player *best_notes; // of the two players of notes, the one that has packed the songs smaller
    int best_notes_bytes;
    int excess_bytes; // the least by which a try has not fitted
    bool has_missed;  // some try has not reached its aim for the peak
    int last_miss;    // the T-states by which the last has missed that
} search;

// One try, while it is measured and flattened.
typedef struct {
    const search *search;
    ct_build build;
    ct_sms_image *image; // the build's
    ct_sms_timing timing;
    int aim;        // for its peak
    bool overflows; // the ROM, which ends the try without an error
} trial;

void ct_sms_build_clear(ct_build *build) {
    g_clear_pointer(&build->program, ct_sms_image_free);
    ct_build_clear(build);
}

// ---- One try ----

static bool link_to_fit(trial *t) {
    bool fine = ct_sms_link(t->image, t->search->request.diags);
    t->overflows = fine && ct_sms_spare_bytes(t->image) < 0;
    return fine && !t->overflows;
}

// Songs in banks share the RAM of the most demanding, so those are left as they are.
static bool free_ram(const ct_sms_image *image) {
    int excess = ct_sms_excess_ram(image);
    return excess > 0 && !image->bank_bytes && image->player->free_ram &&
           image->player->free_ram(ct_sms_image_bank(image, 0), excess);
}

// Where slides would drift out of tune with a second table of periods, the mixer retunes every period
// instead.
static bool verify(trial *t) {
    for (bool in_tune = false; !in_tune;) {
        if (!link_to_fit(t) || (free_ram(t->image) && !link_to_fit(t)) ||
            !ct_sms_verify(t->image, &t->build.costs, &t->timing, &in_tune, t->search->request.diags))
            return false;
        t->image->has_second_table &= in_tune;
    }
    return true;
}

static bool measure(void *context) {
    trial *t = context;
    ct_sms_image *image = t->image;
    memset(image->room, 0, sizeof image->room);
    if (!verify(t) || (ct_sms_choose_room(image, &t->timing) && !link_to_fit(t)) ||
        !ct_sms_bound(image, &t->timing, &t->build.costs, t->search->request.diags))
        return false;
    ct_sms_count_bytes(image, &t->build.costs);
    t->aim = ct_sms_peak_aim(image);
    return true;
}

typedef struct {
    const trial *trial;
    int budget, spare_bytes;
    atomic_bool has_changed;
} bank_jobs;

static bool flatten_bank(void *context, int number, G_GNUC_UNUSED ct_diags *diags) {
    bank_jobs *jobs = context;
    ct_sms_bank *bank = ct_sms_image_bank(jobs->trial->image, number);
    g_autofree const int **cycles =
        ct_cycles_of_spans(bank->spans, (int *const *)jobs->trial->timing.cycles->pdata);
    if (bank->player->flatten_peaks(bank, cycles, jobs->budget, jobs->spare_bytes))
        jobs->has_changed = true;
    return true;
}

static bool flatten_round(void *context, int round) {
    trial *t = context;
    const ct_sms_image *image = t->image;
    // Flattening seldom saves bytes, so a try that costs too much already is given up.
    if (t->search->best.program && ct_sms_least_price(&t->build) >= t->search->best_price)
        return false;
    // At 50 Hz, the player of notes takes two ticks in a frame only where it has no calls to be spared.
    if (image->player == &ct_sms_by_frames)
        ct_sms_count_pairs(image, &t->timing);
    int budget = t->aim + t->search->variant.ease - round * image->player->margin_cycles;
    int spare =
        image->bank_bytes ? image->bank_bytes : ct_sms_spare_bytes(image) / (int)MAX(image->banks->len, 1);
    bank_jobs jobs = {t, budget, spare, false};
    ct_run_jobs((int)image->banks->len, flatten_bank, &jobs, NULL);
    return jobs.has_changed;
}

// A draft is not run, so its price is its bytes alone.
static bool link_draft(trial *t) {
    for (int track = 0; track < ct_soundtrack_tracks(t->image->soundtrack); track++)
        g_array_append_vals(t->build.costs.tracks, &(ct_song_costs){0}, 1);
    if (!link_to_fit(t))
        return t->overflows;
    ct_sms_count_bytes(t->image, &t->build.costs);
    return true;
}

// Returns false only after an error.
static bool measure_and_flatten(trial *t) {
    ct_progress progress = t->image->options.progress;
    ct_progress_report(progress, "verifying", 0, MAX_ROUNDS + 1);
    ct_sms_timing_init(&t->timing, t->image->soundtrack);
    bool fine = measure(t) && ct_flatten(&(ct_flattener){t, progress, MAX_ROUNDS, flatten_round, measure,
                                                         .peak = &t->image->peak, .aim = &t->aim});
    ct_sms_timing_clear(&t->timing);
    return fine || t->overflows;
}

static int packed_bytes(const ct_sms_image *image) {
    int bytes = 0;
    for (int number = 0; number < (int)image->banks->len; number++)
        bytes += ct_sms_image_bank(image, number)->bytes;
    return bytes;
}

// Moving the cuts is no trade of bytes for time, so it must not lose on either.
static bool beats_best(const search *s, const ct_build *build) {
    const ct_costs *costs = &build->costs, *best = &s->best.costs;
    bool loses = ct_rom_bytes(build) > ct_rom_bytes(&s->best) || costs->song_banks > best->song_banks ||
                 ct_worst_cycles(costs) > ct_worst_cycles(best);
    return ct_sms_price(build) < s->best_price && !(s->variant.cuts_quietly && loses);
}

// This and the other tries return false only after an error.
static bool try_build(search *s, const ct_sms_player *player) {
    const ct_request *request = &s->request;
    bool is_game_gear = *(const bool *)request->context;
    ct_sms_image *image =
        ct_sms_image_new(request->soundtrack, &request->options, is_game_gear, player, s->variant);
    image->aim_cycles = request->aim_cycles;
    image->memo = request->memo;
    int excess_bytes = ct_sms_pack_songs(image), packed = packed_bytes(image);
    if (player != &ct_sms_by_frames && !s->variant.by_frames &&
        (!s->best_notes || packed < s->best_notes_bytes)) {
        s->best_notes = player;
        s->best_notes_bytes = packed;
    }
    trial t = {s, ct_build_of(image), .image = image};
    bool fine = excess_bytes || (request->options.is_draft ? link_draft(&t) : measure_and_flatten(&t));
    if (t.overflows)
        excess_bytes = -ct_sms_spare_bytes(image);
    bool fits = fine && !excess_bytes;
    s->excess_bytes = MIN(s->excess_bytes, excess_bytes);
    s->last_miss = fits ? MAX(image->peak - t.aim, 0) : 0;
    s->has_missed |= s->last_miss > 0;
    bool wins = fits && (!s->best.program || beats_best(s, &t.build));
    if (wins) {
        s->best_price = ct_sms_price(&t.build);
        s->best_growth = packed_bytes(image) - packed;
    }
    ct_keep_build(request->back_end, &s->best, &t.build, wins);
    return fine;
}

// ---- Which tries to make ----

static const ct_sms_image *best_image(const search *s) {
    return s->best.program;
}

// Tying notes can leave a frame that nothing more helps, where gentler flattening would have found a way. So
// under a mixer, whose aim is hard to meet, a near miss is tried again.
static bool try_player(search *s, const ct_sms_player *player) {
    for (int ease = 0; ease <= MOST_EASE_CYCLES; ease += EASE_CYCLES) {
        s->variant.ease = ease;
        if (!try_build(s, player))
            return false;
        if (!s->last_miss || s->last_miss > MOST_EASE_CYCLES || !player->margin_cycles ||
            !best_image(s)->has_mixer)
            break;
    }
    return true;
}

// For speed, the player of notes is only there for what does not fit otherwise.
static bool try_players(search *s) {
    if (!try_player(s, &ct_sms_by_frames))
        return false;
    if (!s->request.soundtrack->songs->len || (s->request.options.goal == CT_FOR_SPEED && best_image(s)))
        return true;
    return try_player(s, &ct_sms_by_played_periods) && try_player(s, &ct_sms_by_notes);
}

// Twins (lower/effects.h) spare the mixer all the effects' work for the other region. That may let a smaller
// player reach the aim for the peak, so they are tried where one has missed it.
static bool try_twins(search *s) {
    const ct_sms_image *best = best_image(s);
    s->variant.has_twins = s->has_missed && best->has_mixer && best->effect_count && best->has_all_regions &&
                           !best->has_psglib && !ct_sms_has_effect_bank(best);
    return !s->variant.has_twins || try_players(s);
}

// Where the best is slow on average, its player's data is packed again as for speed.
static bool try_quicker_data(search *s) {
    if (!best_image(s) || !ct_sms_excess_mean(&s->best))
        return true;
    s->variant.has_twins = best_image(s)->variant.has_twins;
    s->variant.packs_for_speed = true;
    return try_player(s, best_image(s)->player);
}

// For speed, a player that writes the chip itself wins wherever it reaches the aim for the peak.
static bool try_writing_player(search *s) {
    const ct_sms_image *best = best_image(s);
    if (!best || best->options.goal != CT_FOR_SPEED || !best->has_mixer || ct_sms_player_writes_chip(best))
        return true;
    s->variant.has_twins = s->has_missed = false;
    s->variant.insists_on_writing = true;
    return try_players(s) && try_twins(s);
}

static bool might_want_both(const search *s) {
    const ct_sms_image *best = best_image(s);
    if (s->request.soundtrack->songs->len < 2 || s->request.options.goal == CT_FOR_SPEED || !s->best_notes)
        return false;
    if (!best)
        return s->excess_bytes < CT_SMS_FIXED_BYTES;
    if (best->player == &ct_sms_by_frames)
        return packed_bytes(best) >= LEAST_FRAMES_BYTES;
    // With no aim for the peak, nothing has been flattened, so neither of the other two signs would show.
    int aim = ct_sms_peak_aim(best);
    return aim == G_MAXINT || best->peak > aim + MOST_EASE_CYCLES ||
           s->best_growth >= MAX(LEAST_GROWTH_BYTES, packed_bytes(best) * LEAST_GROWTH_PERCENT / 100);
}

// The price of one song alone with a player. The code does not count, as other songs will share it.
static bool price_song(const search *s, int song, const ct_sms_player *player, int64_t *price,
                       ct_diags *diags) {
    ct_soundtrack soundtrack = *s->request.soundtrack;
    g_autoptr(GPtrArray) songs = soundtrack.songs = g_ptr_array_new();
    g_ptr_array_add(songs, ct_soundtrack_song(s->request.soundtrack, song));
    search alone = {s->request, .variant.bank_bytes = s->variant.bank_bytes};
    alone.request.soundtrack = &soundtrack;
    alone.request.diags = diags;
    bool fine = try_build(&alone, player);
    *price = alone.best.program ? alone.best_price - alone.best.costs.driver_bytes : G_MAXINT64;
    ct_sms_build_clear(&alone.best);
    return fine;
}

typedef struct {
    const search *search;
    bool *by_frames; // by song
} song_jobs;

static bool choose_player(void *context, int song, ct_diags *diags) {
    const song_jobs *jobs = context;
    int64_t notes = 0, frames = 0;
    bool fine = price_song(jobs->search, song, jobs->search->best_notes, &notes, diags) &&
                price_song(jobs->search, song, &ct_sms_by_frames, &frames, diags);
    jobs->by_frames[song] = frames < notes;
    return fine;
}

// A song that is too busy for the player of notes must not cost all the others that player.
static bool try_both_players(search *s, bool *by_frames) {
    if (!might_want_both(s))
        return true;
    int songs = (int)s->request.soundtrack->songs->len;
    if (!ct_run_jobs(songs, choose_player, &(song_jobs){s, by_frames}, s->request.diags))
        return false;
    bool songs_differ = false;
    for (int song = 0; song < songs; song++)
        songs_differ |= by_frames[song] != by_frames[0];
    if (!songs_differ)
        return true;
    s->variant.by_frames = by_frames;
    s->variant.has_twins = best_image(s) && best_image(s)->variant.has_twins;
    s->variant.packs_for_speed = false;
    bool fine = try_player(s, s->best_notes);
    s->variant.by_frames = NULL;
    return fine;
}

// A quiet cut usually lowers the peak, but it also changes what each bank holds, for better or worse.
static bool try_quiet_cuts(search *s) {
    if (s->best.costs.song_banks < 2)
        return true;
    s->variant = best_image(s)->variant;
    s->variant.cuts_quietly = true;
    return try_build(s, best_image(s)->player);
}

static bool try_layout(search *s, int bank_bytes, bool banks_effects) {
    *s = (search){s->request, {bank_bytes, .banks_effects = banks_effects}, .excess_bytes = G_MAXINT};
    g_autofree bool *by_frames = g_new0(bool, s->request.soundtrack->songs->len);
    if (s->request.options.is_draft)
        return try_players(s);
    return try_players(s) && try_twins(s) && try_quicker_data(s) && try_both_players(s, by_frames) &&
           try_writing_player(s) && try_quiet_cuts(s);
}

static bool fail_to_fit(const search *s) {
    const ct_request *request = &s->request;
    ct_diags *diags = request->diags;
    const char *first_bank = ct_own_option(&request->options, "first-bank");
    bool has_flat_songs = !s->variant.bank_bytes && request->soundtrack->songs->len;
    if (s->excess_bytes < G_MAXINT)
        return ct_error(
            diags, "the driver and its %s are about %d bytes more than the 32 KB that are always mapped; %s",
            has_flat_songs ? "data" : "effects", s->excess_bytes,
            has_flat_songs ? "leave some out" : "use fewer or shorter effects");
    if (!s->variant.bank_bytes)
        return ct_error(diags, "the songs are too many or too varied for one player; leave some out");
    if (first_bank && request->options.output == CT_OUTPUT_FOLDER)
        return ct_error(
            diags,
            "the songs need more banks than there are from %s to %d; lower --first-bank, or leave some out",
            first_bank, CT_SMS_MAX_BANKS - 1);
    return ct_error(diags, "the songs need more than the %d banks of a 1 MB cartridge; leave some out",
                    CT_SMS_MAX_BANKS);
}

// A folder's songs go into banks only if it asks for that. The effects get a bank unasked, where nothing else
// is left to move.
static bool make_build(ct_build *build, const ct_request *request) {
    const ct_soundtrack *soundtrack = request->soundtrack;
    search s = {.request = *request};
    int bank_bytes = request->options.bank_bytes;
    bool fine = try_layout(&s, bank_bytes, false);
    if (fine && !s.best.program && !bank_bytes && request->options.output != CT_OUTPUT_FOLDER) {
        bank_bytes = CT_SMS_BANK_BYTES;
        fine = try_layout(&s, bank_bytes, false);
    }
    if (fine && !s.best.program && soundtrack->effects->len && (bank_bytes || !soundtrack->songs->len))
        fine = try_layout(&s, bank_bytes, true);
    *build = s.best;
    return fine && (build->program || request->is_optional || fail_to_fit(&s));
}

static const ct_goal DRIVERS[] = {CT_FOR_SIZE, CT_FOR_SPEED};

const ct_back_end ct_sms_back_end = {.build = make_build,
                                     .clear = ct_sms_build_clear,
                                     .usual_bank_bytes = CT_SMS_BANK_BYTES,
                                     .drivers = DRIVERS,
                                     .driver_count = G_N_ELEMENTS(DRIVERS)};
