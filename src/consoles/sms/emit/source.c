// Writes an image as one source for sdasz80: the constants that cut the driver to fit, the files of
// drivers/sms/ that it needs, and the data. Each bank gets its own copy of its player's source, after that
// bank's constants.

#include "build/flow_walk.h"
#include "consoles/sms/output/outputs.h"

char *ct_sms_area(const ct_sms_image *image, const char *const *segments, ct_segment_kind kind, int bank) {
    static const char *const usual[CT_SEGMENT_KINDS] = {
        [CT_CODE_SEGMENT] = "CODE", [CT_RAM_SEGMENT] = "DATA", [CT_BANK_SEGMENT] = "BANK"};
    if (kind == CT_DATA_SEGMENT && !(segments && segments[kind]))
        kind = CT_CODE_SEGMENT;
    const char *name = segments && segments[kind] ? segments[kind] : usual[kind];
    if (*name == '_') // SDCC's own options leave this out, so it may be given or not
        name++;
    return kind == CT_BANK_SEGMENT ? g_strdup_printf("_%s%d", name, image->first_bank + bank)
                                   : g_strconcat("_", name, NULL);
}

typedef struct {
    GString *out;
    const ct_sms_image *image;
    const char *const *segments;
} writer;

static void enter_area(const writer *w, ct_segment_kind kind, int bank) {
    g_autofree char *name = ct_sms_area(w->image, w->segments, kind, bank);
    g_string_append_printf(w->out, "\n        .area %s\n", name);
}

static void include(GString *out, const char *name, bool wanted) {
    if (wanted)
        ct_asm_include(out, "sms", name);
}

// What the most demanding bank needs of each lane.
static ct_sms_bank greatest_needs(const ct_sms_image *image) {
    ct_sms_bank most = {0};
    for (int number = 0; number < (int)image->banks->len; number++) {
        const ct_sms_bank *bank = ct_sms_image_bank(image, number);
        for (int lane = 0; lane < CT_SMS_LANES; lane++) {
            most.lane_bytes[lane] = MAX(most.lane_bytes[lane], bank->lane_bytes[lane]);
            most.depths[lane] = MAX(most.depths[lane], bank->depths[lane]);
        }
    }
    return most;
}

// Retuning for NTSC would take a longer period than this past the chip's last.
enum { LONGEST_SAFE_PERIOD = CT_PSG_MAX_PERIOD - 9 };

static void define_channels(GString *out, const ct_sms_image *image) {
    int used = 0, longest = 0;
    bool follows = false;
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(image->soundtrack, track);
        for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
            const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0);
            for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
                if (!song->is_effect && ct_sms_wanted_period(cells, voice) >= 0)
                    used |= 1 << voice;
                longest = MAX(longest, cells[voice].pitch);
            }
            follows |= !song->is_effect && ct_psg_follows(&cells[CT_PSG_NOISE]);
        }
    }
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        g_string_append_printf(out, "CT_USES_%d = %d\n", voice, used >> voice & 1);
    ct_asm_define(out, "CT_MUSIC_FOLLOWS", follows);
    ct_asm_define(out, "CT_LOWEST_PERIODS", longest > LONGEST_SAFE_PERIOD);
}

static void define_features(GString *out, const ct_sms_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    const ct_sms_effects *effects = &image->effects;
    int extras = image->options.extras, flows = ct_flow_features(soundtrack), calls = 0;
    bool music = soundtrack->songs->len;
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        calls |= greatest_needs(image).depths[lane];
    const struct {
        const char *name;
        bool on;
    } features[] = {{"CT_IS_GAME_GEAR", image->is_game_gear},
                    {"CT_DATA_IS_PAL", soundtrack->region == CT_PAL},
                    {"CT_REGIONS", ct_sms_has_all_regions(image)},
                    {"CT_MUSIC", music},
                    {"CT_BY_FRAMES", image->player == &ct_sms_by_frames},
                    {"CT_CALLS", calls},
                    {"CT_MIXER", image->music.has_mixer},
                    {"CT_PLAYER_WRITES_CHIP", ct_sms_player_writes_chip(image)},
                    {"CT_SECOND_TABLE", image->music.has_second_table},
                    {"CT_STEREO", image->music.has_stereo || effects->has_stereo},
                    {"CT_EFFECT_STEREO", effects->has_stereo},
                    {"CT_NOISE", image->music.has_noise || effects->has_noise},
                    {"CT_VOLUME", extras & CT_WITH_VOLUME},
                    {"CT_MUTE", music && extras & CT_WITH_MUTE},
                    {"CT_CUES", extras & CT_WITH_CUES},
                    {"CT_FLOW", ct_sms_has_flow(image)},
                    {"CT_BANKS", image->bank_bytes},
                    {"CT_PLAYERS", ct_sms_has_several_players(image)},
                    {"CT_BOTH_PLAYERS", ct_sms_has_both_players(image)},
                    {"CT_CHANCE", flows & CT_HAS_CHANCE},
                    {"CT_INTENSITY", flows & CT_HAS_INTENSITY},
                    {"CT_ENTRIES", flows & CT_HAS_ENTRIES},
                    {"CT_PSGLIB", image->options.compat & CT_LIKE_PSGLIB},
                    {"CT_EFFECTS", soundtrack->effects->len},
                    {"CT_EFFECT_NOISE", effects->has_noise},
                    {"CT_NOISELESS_EFFECTS", effects->has_noiseless},
                    {"CT_EFFECT_LOOPS", effects->has_loops},
                    {"CT_EFFECT_CLOCKS", effects->has_clocks},
                    {"CT_WIDE_CLOCKS", effects->has_wide_clocks},
                    {"CT_HAS_EFFECT_BANK", ct_sms_has_effect_bank(image)},
                    {"CT_SECOND_EFFECT_SET", effects->options.has_twins},
                    {"CT_MULTI_TONE_EFFECTS", effects->has_chords},
                    {"CT_TONE_WITH_NOISE", effects->has_blends},
                    {"CT_EFFECT_GAPS", effects->has_gaps},
                    {"CT_EFFECT_HEADERS", effects->has_headers},
                    {"CT_SONG_ORDERS", effects->orders->len > 1},
                    {"CT_SHORTCUT", soundtrack->effects->len && effects->options.for_shortcut},
                    {"CT_EMPTY_EFFECTS", effects->has_empty}};
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        ct_asm_define(out, features[i].name, features[i].on);
    define_channels(out, image);
    ct_asm_define(out, "CT_EFFECT_BANK",
                  ct_sms_has_effect_bank(image) ? image->first_bank + CT_SMS_EFFECT_BANK : 0);
    ct_asm_define(out, "CT_SONG_COUNT", (int)soundtrack->songs->len);
    ct_asm_define(out, "CT_EFFECT_COUNT", (int)soundtrack->effects->len);
    ct_asm_define(out, "CT_ENTRY_COUNT", ct_count_entries(soundtrack));
}

static void write_variables(const writer *w) {
    ct_sms_bank most = greatest_needs(w->image);
    // The player of frames needs the larger stack for its calls.
    const ct_sms_player *player = ct_sms_has_both_players(w->image) ? &ct_sms_by_frames : w->image->player;
    enter_area(w, CT_RAM_SEGMENT, 0);
    include(w->out, "variables", true);
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        g_string_append_printf(w->out, "        .ds %d\nct_lane_%d:\n        .ds %d\n", most.lane_bytes[lane],
                               lane, ct_sms_stack_bytes(&w->image->music, player, most.depths[lane]));
    g_string_append(w->out, "CT_RAM_SIZE = .-ct_ram\n");
}

static void write_player(GString *out, const ct_sms_bank *bank) {
    bank->player->write_constants(bank, out);
    for (const char *const *file = bank->player->files; *file; file++)
        include(out, *file, true);
}

// The assembler has no scopes, so each of several players gets a prefix of its own for its labels.
static void append_as_player(GString *out, const GString *text, int number) {
    g_auto(GStrv) pieces = g_strsplit(text->str, "pl_", -1);
    g_autofree char *prefix = g_strdup_printf("bank%d_", number), *renamed = g_strjoinv(prefix, pieces);
    g_string_append(out, renamed);
}

// Writes the code or the data of the players that are not in banks.
static void write_fixed_players(GString *out, const ct_sms_image *image, ct_segment_kind kind) {
    bool are_several = ct_sms_has_both_players(image);
    for (int number = 0; !image->bank_bytes && number < (int)image->banks->len; number++) {
        const ct_sms_bank *bank = ct_sms_image_bank(image, number);
        g_autoptr(GString) text = g_string_new(NULL);
        if (kind == CT_CODE_SEGMENT)
            write_player(text, bank);
        else
            bank->player->write_data(bank, text, are_several);
        if (are_several)
            append_as_player(out, text, number);
        else
            g_string_append(out, text->str);
    }
}

static void write_bank(const writer *w, int number) {
    const ct_sms_bank *bank = ct_sms_image_bank(w->image, number);
    g_autoptr(GString) text = g_string_new("pl_code:\n");
    write_player(text, bank);
    g_string_append(text, "pl_data:\n");
    bank->player->write_data(bank, text, true);
    enter_area(w, CT_BANK_SEGMENT, number);
    append_as_player(w->out, text, number);
}

// The test of whether a frame has room for a second tick, for drivers/sms/regions.s.
static void write_room(GString *out, const ct_sms_image *image) {
    g_string_append(out, "\n.macro unless_busy\n");
    for (int number = 0; number < CT_SMS_COUNTDOWNS; number++)
        if (image->room[number])
            g_string_append_printf(out, "        unless_due ct_lane_%d+%s, %d\n", number % CT_PSG_CHANNELS,
                                   CT_SMS_COUNTDOWN_NAMES[number / CT_PSG_CHANNELS], image->room[number]);
    g_string_append(out, ".endm\n");
}

static void write_code(const writer *w) {
    const ct_sms_image *image = w->image;
    enter_area(w, CT_CODE_SEGMENT, 0);
    g_string_append(w->out, "ct_code:\n");
    include(w->out, "regions", ct_sms_has_all_regions(image));
    if (ct_sms_music_catches_up(image))
        write_room(w->out, image);
    include(w->out, "shortcut", image->soundtrack->effects->len && image->effects.options.for_shortcut);
    include(w->out, "update", true);
    include(w->out, "flow", ct_sms_has_flow(image));
    write_fixed_players(w->out, image, CT_CODE_SEGMENT);
    bool mixes = image->music.has_mixer || image->soundtrack->effects->len;
    include(w->out, "tones", mixes);
    include(w->out, "mixer", mixes);
    include(w->out, "shared_tone", image->music.has_mixer && ct_sms_has_psglib(image));
    include(w->out, "effects", image->soundtrack->effects->len);
    include(w->out, "volume", image->options.extras & (CT_WITH_VOLUME | CT_WITH_MUTE));
    include(w->out, "calls", true);
    include(w->out, "sfxplay", image->options.compat & CT_LIKE_SFXPLAY);
    include(w->out, "psglib", image->options.compat & CT_LIKE_PSGLIB);
}

static void write_effects(const writer *w) {
    const GByteArray *bytes = w->image->effects.bytes;
    int fixed = ct_sms_effect_offset(w->image, w->image->fixed_effects);
    ct_sms_write_orders(w->out, w->image);
    g_string_append(w->out, "ct_effects:\n");
    for (int effect = 0; effect < (int)w->image->effects.offsets->len; effect++) {
        bool in_bank = ct_sms_has_effect_bank(w->image) && effect >= w->image->fixed_effects;
        g_string_append_printf(w->out, "        .dw ct_%srecords+%d\n", in_bank ? "more_" : "",
                               ct_sms_effect_offset(w->image, effect) - (in_bank ? fixed : 0));
    }
    ct_sdas_bytes(w->out, "ct_records", bytes->data, fixed);
    if (!ct_sms_has_effect_bank(w->image))
        return;
    enter_area(w, CT_BANK_SEGMENT, CT_SMS_EFFECT_BANK);
    ct_sdas_bytes(w->out, "ct_more_records", bytes->data + fixed, bytes->len - fixed);
    enter_area(w, CT_DATA_SEGMENT, 0);
}

static void write_data(const writer *w) {
    const ct_sms_image *image = w->image;
    int songs = (int)image->soundtrack->songs->len;
    enter_area(w, CT_DATA_SEGMENT, 0);
    g_string_append(w->out, "ct_data:\n");
    ct_sms_write_songs(w->out, image);
    if (ct_sms_has_flow(image))
        ct_sms_write_flow(w->out, image);
    write_fixed_players(w->out, image, CT_DATA_SEGMENT);
    for (int track = 0; !ct_sms_has_flow(image) && track < songs; track++)
        g_string_append_printf(w->out, "ct_song_%d = ct_part_%d_0\n", track, track);
    if (image->soundtrack->effects->len)
        write_effects(w);
    ct_sms_write_psglib_names(w->out, image);
}

GString *ct_sms_source(const ct_sms_image *image, const char *const *segments) {
    writer w = {g_string_new(CT_SOURCE_NOTICE "        .module cartune\n\n"), image, segments};
    define_features(w.out, image);
    include(w.out, "constants", true);
    include(w.out, "macros", true);
    write_variables(&w);
    write_code(&w);
    write_data(&w);
    for (int number = 0; image->bank_bytes && number < (int)image->banks->len; number++)
        write_bank(&w, number);
    ct_list_calls(w.out, CT_SMS_CALLS, ct_sms_call_needs(image), "        .globl %s\n_%s == %s\n");
    return w.out;
}
