// A build for the Master System or the Game Gear. There are two players of music: each is packed, assembled,
// verified and has its peaks flattened, and the one that suits the goal better is kept.
#include "target/sms/fit.h"
#include "target/sms/image.h"
#include "target/sms/perform.h"

enum { ATTEMPTS = 6, MARGIN_CYCLES = 25, MAX_ENTRIES = 255 };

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

// A peak above the aim outweighs the rest.
static int64_t price(const search *s, const candidate *c) {
    int64_t price = c->costs.driver_bytes + c->costs.data_bytes;
    for (int song = 0; song < (int)s->soundtrack->songs->len; song++)
        price += (int64_t)ct_track_costs(&c->costs, song)->mean_cycles * GOALS[s->options.goal].mean_price;
    return price + (MAX((int64_t)worst_peak(c) - peak_aim(s, c), 0) << 32);
}

static bool flatten_peaks(const ct_sms_image *image, int *const *cycles, int budget) {
    bool changed = false;
    for (int number = 0; number < (int)image->volumes->len; number++)
        changed |= image->player->flatten_peaks(ct_sms_image_volume(image, number), cycles, budget);
    return changed;
}

// Flattening goes by estimates, so it aims a little lower each time. Stops without an error if the ROM
// overflows.
static bool assemble(const search *s, candidate *c) {
    ct_diags *diags = s->diags;
    const ct_soundtrack *soundtrack = c->image->soundtrack;
    g_autoptr(GPtrArray) measured = g_ptr_array_new_with_free_func(g_free);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        g_ptr_array_add(
            measured, g_new(int, ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline) + 1));
    int *const *cycles = (int *const *)measured->pdata;
    for (int attempt = 1;; attempt++) {
        ct_progress_report(c->image->options.progress, "verifying", attempt - 1, ATTEMPTS);
        if (!ct_sms_link(c->image, diags))
            return false;
        if (ct_sms_excess_bytes(c->image))
            return true;
        if (!ct_sms_verify(c->image, &c->costs, cycles, diags))
            return false;
        int budget = peak_aim(s, c);
        if (attempt == ATTEMPTS || worst_peak(c) <= budget ||
            !flatten_peaks(c->image, cycles, budget - attempt * MARGIN_CYCLES))
            break;
    }
    ct_sms_count_bytes(c->image, &c->costs);
    c->price = price(s, c);
    return true;
}

// Returns false only after an error.
static bool try_player(search *s, const ct_sms_player *player, int bank_bytes) {
    candidate c = {ct_sms_image_new(s->soundtrack, &s->options, s->is_game_gear),
                   {.tracks = g_array_new(false, false, sizeof(ct_song_costs))},
                   0};
    int room = CT_SMS_FIXED_BYTES - ct_sms_effect_offset(c.image, c.image->fixed_effects),
        excess = MAX(-room, 0);
    if (!excess && s->soundtrack->songs->len && bank_bytes)
        excess = ct_sms_pack_banks(c.image, player, bank_bytes) ? 0 : G_MAXINT;
    else if (!excess && s->soundtrack->songs->len && !ct_sms_pack_flat(c.image, player, room))
        excess = ct_sms_image_volume(c.image, 0)->bytes > room ? ct_sms_image_volume(c.image, 0)->bytes - room
                                                               : G_MAXINT;
    bool fine = excess || assemble(s, &c);
    excess = excess || !fine ? excess : ct_sms_excess_bytes(c.image);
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
            try_player(s, &ct_sms_by_notes, bank_bytes));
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

static bool can_build(const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    if (options->segments[CT_ZERO_PAGE_SEGMENT] || options->segments[CT_SAMPLE_SEGMENT])
        return ct_error(
            diags, "this driver has no zero page and no samples; --segment takes code, data, ram and banks");
    return ct_count_entries(soundtrack) <= MAX_ENTRIES ||
           ct_error(diags,
                    "the songs have %d entries, and a driver tells %d apart; make some of them plain labels",
                    ct_count_entries(soundtrack), MAX_ENTRIES);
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

static bool build_for(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      bool is_game_gear, ct_diags *diags) {
    search s = {soundtrack, *options, is_game_gear, ct_max_cycles(options), .diags = diags};
    bool found = can_build(soundtrack, options, diags) &&
                 (s.max_cycles == G_MAXINT ? find_best(&s) : find_within(&s, options));
    *build = (ct_build){s.best.costs, .program = s.best.image};
    if (!found || !ct_sms_verify_other_region(s.best.image, &build->costs, diags))
        return false;
    if (ct_sms_has_effect_bank(s.best.image))
        ct_costs_add_figure(
            &build->costs,
            (ct_figure){"effect_banks", "Bank", "of effects, beyond the 32 KB that are always mapped", 1, 0});
    if (options->output == CT_OUTPUT_FOLDER)
        build->folder = ct_sms_make_folder(s.best.image, &build->costs);
    if (options->output == CT_OUTPUT_ROM)
        build->file = ct_sms_make_rom(s.best.image);
    return true;
}

static bool build_sms(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      ct_diags *diags) {
    return build_for(build, soundtrack, options, false, diags);
}

static bool build_gg(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                     ct_diags *diags) {
    return build_for(build, soundtrack, options, true, diags);
}

static void clear(ct_build *build) {
    g_clear_pointer(&build->program, ct_sms_image_free);
    ct_build_clear(build);
}

static const char *check_first_bank(const char *value) {
    return g_ascii_string_to_unsigned(value, 10, CT_SMS_FIRST_BANK, CT_SMS_MAX_BANKS - 1, NULL, NULL)
               ? NULL
               : "2 to 63";
}

static const ct_option OPTIONS[] = {
    {"first-bank", "For a Master System's folder in banks: the first that the songs take (default: 2)", "N",
     check_first_bank},
    CT_MAX_CYCLES_OPTION,
    {0}};

#define SEGA_8_BIT                                                                                           \
    .chips = 1 << CT_SN76489, .extras = CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES,                        \
    .compat = CT_LIKE_PSGLIB | CT_LIKE_SFXPLAY,                                                              \
    .dialects = 1 << CT_SDAS | 1 << CT_WLA | 1 << CT_Z88DK | 1 << CT_PASMO, .usual_dialect = CT_SDAS,        \
    .options = OPTIONS, .clear = clear, .frame_seconds = ct_sms_frame_seconds,                               \
    .sample_rate_hz = ct_sms_sample_rate_hz, .render = ct_sms_render, .log = ct_sms_make_vgm

const ct_target ct_sms_target = {"sms",
                                 "the Master System",
                                 NULL,
                                 ".sms",
                                 .takes = CT_TAKES_BANKS | CT_TAKES_SEGMENTS | CT_TAKES_ALL_REGIONS,
                                 .fit = ct_sms_fit,
                                 .build = build_sms,
                                 SEGA_8_BIT};
const ct_target ct_gg_target = {"gg",
                                "the Game Gear",
                                NULL,
                                ".gg",
                                .takes = CT_TAKES_BANKS | CT_TAKES_SEGMENTS,
                                .stereo = true,
                                .fit = ct_gg_fit,
                                .build = build_gg,
                                SEGA_8_BIT};
