#include "target/sms/search.h"

enum { ATTEMPTS = 8, MAX_FAILURES = 2 };

// A goal's aim for the peak, and the bytes that it would pay for a T-state of a song's mean.
static const struct {
    int peak, mean_price;
} GOALS[] = {[CT_BALANCED] = {2200, 1}, [CT_FOR_SIZE] = {G_MAXINT, 0}, [CT_FOR_SPEED] = {1250, 100}};

typedef struct {
    ct_sms_image *image;
    ct_costs costs;
    int64_t price;
} candidate;

typedef struct {
    const ct_soundtrack *soundtrack;
    ct_build_options options;
    bool is_game_gear;
    int max_cycles;   // whatever the game does; G_MAXINT leaves the music's peak to the goal
    candidate best;   // without an image until one fits
    int excess_bytes; // the least by which one has not
    ct_diags *diags;
} search;

static void clear_candidate(candidate *c) {
    g_clear_pointer(&c->image, ct_sms_image_free);
    g_clear_pointer(&c->costs.tracks, g_array_unref);
}

static int worst_peak(const candidate *c) {
    int peak = 0;
    for (int song = 0; song < (int)c->image->soundtrack->songs->len; song++)
        peak = MAX(peak, ct_track_costs(&c->costs, song)->peak_cycles);
    return peak;
}

static int peak_aim(const search *s, const candidate *c) {
    return s->max_cycles == G_MAXINT ? GOALS[s->options.goal].peak
                                     : s->max_cycles - (ct_worst_cycles(&c->costs) - worst_peak(c));
}

static int64_t price_within_aim(const search *s, const candidate *c) {
    int64_t price = c->costs.driver_bytes + c->costs.data_bytes;
    for (int song = 0; song < (int)s->soundtrack->songs->len; song++)
        price += (int64_t)ct_track_costs(&c->costs, song)->mean_cycles * GOALS[s->options.goal].mean_price;
    return price;
}

// A peak above the aim outweighs the rest.
static int64_t price(const search *s, const candidate *c) {
    return price_within_aim(s, c) + (MAX((int64_t)worst_peak(c) - peak_aim(s, c), 0) << 32);
}

static bool flatten_peaks(const ct_sms_image *image, int *const *cycles, int budget) {
    bool changed = false;
    int spare = image->bank_bytes ? image->bank_bytes : ct_sms_spare_bytes(image);
    for (int number = 0; number < (int)image->volumes->len; number++)
        changed |= image->player->flatten_peaks(ct_sms_image_volume(image, number), cycles, budget, spare);
    return changed;
}

// Flattening seldom saves bytes, so it is spared where the build is too dear already. Stops without an error
// if the ROM overflows.
static bool assemble(const search *s, candidate *c) {
    ct_diags *diags = s->diags;
    const ct_soundtrack *soundtrack = c->image->soundtrack;
    g_autoptr(GPtrArray) measured = g_ptr_array_new_with_free_func(g_free);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        g_ptr_array_add(
            measured, g_new(int, ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline) + 1));
    int *const *cycles = (int *const *)measured->pdata;
    for (int attempt = 1, lowest = G_MAXINT, failures = 0;; attempt++) {
        ct_progress_report(c->image->options.progress, "verifying", attempt - 1, ATTEMPTS);
        if (!ct_sms_link(c->image, diags))
            return false;
        if (ct_sms_spare_bytes(c->image) < 0)
            return true;
        if (!ct_sms_verify(c->image, &c->costs, cycles, diags))
            return false;
        ct_sms_count_bytes(c->image, &c->costs);
        c->price = price(s, c);
        failures = worst_peak(c) < lowest ? 0 : failures + 1;
        lowest = MIN(lowest, worst_peak(c));
        int budget = peak_aim(s, c);
        if (attempt == ATTEMPTS || failures > MAX_FAILURES || worst_peak(c) <= budget ||
            (s->best.image && price_within_aim(s, c) >= s->best.price) ||
            !flatten_peaks(c->image, cycles, budget - attempt * c->image->player->margin_cycles))
            return true;
    }
}

// Returns by how many bytes the songs do not fit, or G_MAXINT if that is not known.
static int pack(ct_sms_image *image, const ct_sms_player *player, int bank_bytes) {
    int room = CT_SMS_FIXED_BYTES - ct_sms_effect_offset(image, image->fixed_effects);
    if (room < 0 || !image->soundtrack->songs->len)
        return MAX(-room, 0);
    if (bank_bytes)
        return ct_sms_pack_banks(image, player, bank_bytes) ? 0 : G_MAXINT;
    if (ct_sms_pack_flat(image, player, room))
        return 0;
    int excess = ct_sms_image_volume(image, 0)->bytes - room;
    return excess > 0 ? excess : G_MAXINT;
}

// Returns false only after an error.
static bool try_player(search *s, const ct_sms_player *player, int bank_bytes) {
    candidate c = {ct_sms_image_new(s->soundtrack, &s->options, s->is_game_gear),
                   {.tracks = g_array_new(false, false, sizeof(ct_song_costs))},
                   0};
    int excess = pack(c.image, player, bank_bytes);
    bool fine = excess || assemble(s, &c);
    excess = excess || !fine ? excess : MAX(-ct_sms_spare_bytes(c.image), 0);
    s->excess_bytes = MIN(s->excess_bytes, excess);
    bool wins = fine && !excess && (!s->best.image || c.price < s->best.price);
    clear_candidate(wins ? &s->best : &c);
    s->best = wins ? c : s->best;
    return fine;
}

// For speed, the player of notes is only there for what does not fit otherwise.
static bool try_players(search *s, int bank_bytes) {
    s->excess_bytes = G_MAXINT;
    return try_player(s, &ct_sms_by_frames, bank_bytes) &&
           (!s->soundtrack->songs->len || (s->options.goal == CT_FOR_SPEED && s->best.image) ||
            (try_player(s, &ct_sms_by_heard_notes, bank_bytes) &&
             try_player(s, &ct_sms_by_notes, bank_bytes)));
}

static void fail_to_fit(const search *s, bool in_banks) {
    if (s->excess_bytes == G_MAXINT)
        ct_error(s->diags, "the songs need more than the %d banks of a 1 MB cartridge; build fewer",
                 CT_SMS_MAX_BANKS);
    else
        ct_error(s->diags,
                 "the driver and its %s are about %d bytes more than the 32 KB that are always mapped; %s",
                 in_banks || !s->soundtrack->songs->len ? "effects" : "data", s->excess_bytes,
                 in_banks || !s->soundtrack->songs->len ? "use fewer or shorter effects"
                                                        : "use --bank-size 16K");
}

// Only a folder needs asking before its songs go into banks.
static bool find_best(search *s) {
    bool fine = try_players(s, s->options.bank_bytes);
    bool needs_banks =
        fine && !s->best.image && !s->options.bank_bytes && s->options.output != CT_OUTPUT_FOLDER;
    fine = fine && (!needs_banks || try_players(s, CT_SMS_BANK_BYTES));
    if (fine && !s->best.image)
        fail_to_fit(s, needs_banks || s->options.bank_bytes);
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
    ct_fail_max_cycles(options, least, s->diags);
    return false;
}

bool ct_sms_search(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                   bool is_game_gear, ct_diags *diags) {
    search s = {soundtrack, *options, is_game_gear, ct_max_cycles(options), .diags = diags};
    bool found = s.max_cycles == G_MAXINT ? find_best(&s) : find_within(&s, options);
    *build = (ct_build){s.best.costs, .program = s.best.image};
    return found;
}
