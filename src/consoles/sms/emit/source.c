// Writes an image as one source for sdasz80: the constants that cut the driver to fit, the files of
// drivers/sms/ that it needs, and the data. Each bank gets its own copy of its player's source, after that
// bank's constants.

#include "base/bytes.h"
#include "build/flow_walk.h"
#include "consoles/sms/music.h"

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

static void enter_area(GString *out, const ct_sms_image *image, const char *const *segments,
                       ct_segment_kind kind, int bank) {
    g_autofree char *name = ct_sms_area(image, segments, kind, bank);
    g_string_append_printf(out, "\n        .area %s\n", name);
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
        }
        follows |= !song->is_effect && ct_psg_longest_followed(song) >= 0;
    }
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        g_string_append_printf(out, "CT_USES_%d = %d\n", voice, used >> voice & 1);
    ct_asm_define(out, "CT_MUSIC_FOLLOWS", follows);
    ct_asm_define(out, "CT_LOWEST_PERIODS", longest > LONGEST_SAFE_PERIOD);
}

static void define_flag(GString *out, const char *name, bool on) {
    ct_asm_define(out, name, on);
}

static void define_features(GString *out, const ct_sms_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    const ct_sms_effects *effects = &image->effects;
    int extras = image->options.extras, flows = ct_flow_features(soundtrack), calls = 0;
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        calls |= greatest_needs(image).depths[lane];
    define_flag(out, "CT_IS_GAME_GEAR", image->is_game_gear);
    define_flag(out, "CT_DATA_IS_PAL", soundtrack->region == CT_PAL);
    define_flag(out, "CT_REGIONS", image->has_all_regions);
    define_flag(out, "CT_MUSIC", image->song_count);
    define_flag(out, "CT_BY_FRAMES", image->player == &ct_sms_by_frames);
    define_flag(out, "CT_CALLS", calls);
    define_flag(out, "CT_MIXER", image->has_mixer);
    define_flag(out, "CT_PLAYER_WRITES_CHIP", ct_sms_player_writes_chip(image));
    define_flag(out, "CT_SECOND_TABLE", image->has_second_table);
    define_flag(out, "CT_STEREO", image->songs_have_stereo || effects->has_stereo);
    define_flag(out, "CT_EFFECT_STEREO", effects->has_stereo);
    define_flag(out, "CT_NOISE", image->songs_have_noise || effects->has_noise);
    define_flag(out, "CT_VOLUME", extras & CT_WITH_VOLUME);
    define_flag(out, "CT_MUTE", image->song_count && extras & CT_WITH_MUTE);
    define_flag(out, "CT_TEMPO", image->has_tempo);
    define_flag(out, "CT_CUES", extras & CT_WITH_CUES);
    define_flag(out, "CT_FLOW", ct_sms_has_flow(image));
    define_flag(out, "CT_BANKS", image->bank_bytes);
    define_flag(out, "CT_PLAYERS", ct_sms_has_several_players(image));
    define_flag(out, "CT_BOTH_PLAYERS", image->has_both_players);
    define_flag(out, "CT_CHANCE", flows & CT_HAS_CHANCE);
    define_flag(out, "CT_INTENSITY", flows & CT_HAS_INTENSITY);
    define_flag(out, "CT_ENTRIES", flows & CT_HAS_ENTRIES);
    define_flag(out, "CT_PSGLIB", image->has_psglib);
    define_flag(out, "CT_EFFECTS", image->effect_count);
    define_flag(out, "CT_EFFECT_NOISE", effects->has_noise);
    define_flag(out, "CT_NOISELESS_EFFECTS", effects->has_noiseless);
    define_flag(out, "CT_EFFECT_LOOPS", effects->has_loops);
    define_flag(out, "CT_EFFECT_CLOCKS", effects->has_clocks);
    define_flag(out, "CT_WIDE_CLOCKS", effects->has_wide_clocks);
    define_flag(out, "CT_HAS_EFFECT_BANK", ct_sms_has_effect_bank(image));
    define_flag(out, "CT_SECOND_EFFECT_SET", effects->options.has_twins);
    define_flag(out, "CT_MULTI_TONE_EFFECTS", effects->has_chords);
    define_flag(out, "CT_TONE_WITH_NOISE", effects->has_blends);
    define_flag(out, "CT_EFFECT_GAPS", effects->has_gaps);
    define_flag(out, "CT_EFFECT_HEADERS", effects->has_headers);
    define_flag(out, "CT_SONG_ORDERS", effects->order_count > 1);
    define_flag(out, "CT_SHORTCUT", image->effect_count && effects->options.for_shortcut);
    define_flag(out, "CT_EMPTY_EFFECTS", effects->has_empty);
    define_channels(out, image);
    ct_asm_define(out, "CT_EFFECT_BANK",
                  ct_sms_has_effect_bank(image) ? image->first_bank + CT_SMS_EFFECT_BANK : 0);
    ct_asm_define(out, "CT_SONG_COUNT", image->song_count);
    ct_asm_define(out, "CT_EFFECT_COUNT", image->effect_count);
    ct_asm_define(out, "CT_ENTRY_COUNT", ct_count_entries(soundtrack));
}

static void write_variables(GString *out, const ct_sms_image *image) {
    ct_sms_bank most = greatest_needs(image);
    // The player of frames needs the larger stack for its calls.
    const ct_sms_player *player = image->has_both_players ? &ct_sms_by_frames : image->player;
    include(out, "variables", true);
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        g_string_append_printf(out, "        .ds %d\nct_lane_%d:\n        .ds %d\n", most.lane_bytes[lane],
                               lane, ct_sms_stack_bytes(image, player, most.depths[lane]));
    g_string_append(out, "CT_RAM_SIZE = .-ct_ram\n");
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
    for (int number = 0; !image->bank_bytes && number < (int)image->banks->len; number++) {
        const ct_sms_bank *bank = ct_sms_image_bank(image, number);
        g_autoptr(GString) text = g_string_new(NULL);
        if (kind == CT_CODE_SEGMENT)
            write_player(text, bank);
        else
            bank->player->write_data(bank, text, image->has_both_players);
        if (image->has_both_players)
            append_as_player(out, text, number);
        else
            g_string_append(out, text->str);
    }
}

static void write_bank(GString *out, const ct_sms_image *image, int number) {
    const ct_sms_bank *bank = ct_sms_image_bank(image, number);
    g_autoptr(GString) text = g_string_new("pl_code:\n");
    write_player(text, bank);
    g_string_append(text, "pl_data:\n");
    bank->player->write_data(bank, text, true);
    append_as_player(out, text, number);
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

static void write_code(GString *out, const ct_sms_image *image) {
    g_string_append(out, "ct_code:\n");
    include(out, "regions", image->has_all_regions);
    if (ct_sms_music_catches_up(image))
        write_room(out, image);
    include(out, "shortcut", image->effect_count && image->effects.options.for_shortcut);
    include(out, "tempo", image->has_tempo);
    include(out, "update", true);
    include(out, "flow", ct_sms_has_flow(image));
    write_fixed_players(out, image, CT_CODE_SEGMENT);
    bool mixes = image->has_mixer || image->effect_count;
    include(out, "tones", mixes);
    include(out, "mixer", mixes);
    include(out, "shared_tone", image->has_mixer && image->has_psglib);
    include(out, "effects", image->effect_count);
    include(out, "volume", image->options.extras & (CT_WITH_VOLUME | CT_WITH_MUTE));
    include(out, "calls", true);
    include(out, "sfxplay", image->options.compat & CT_LIKE_SFXPLAY);
    include(out, "psglib", image->has_psglib);
}

// ---- Data ----
//
// song = [laps] [ticks of the first lap:u16 ticks of the others:u16] [order] [number] start:u16

enum { END_OF_ORDER = 3 };

void ct_sms_write_countdown(GString *out, int ticks) {
    g_string_append_printf(out, "%d,%d\n", ct_countdown(ticks) & 0xFF, ct_countdown(ticks) >> 8);
}

// In the order of ct_song_settings in drivers/sms/variables.s.
static void write_settings(GString *out, const ct_sms_image *image, int track) {
    const ct_song *song = ct_soundtrack_song(image->soundtrack, track);
    if (image->has_psglib)
        g_string_append_printf(out, "        .db %d\n", song->timeline.loops);
    if (image->counts_laps) {
        ct_sms_write_countdown(g_string_append(out, "        .db "),
                               ct_psg_settings_of(song)->full_frames + 1);
        ct_sms_write_countdown(g_string_append(out, "        .db "), ct_sms_lap_frames(song));
    }
    if (image->effects.order_count > 1)
        g_string_append_printf(out, "        .db %d\n",
                               image->effects.song_orders[track] * ct_sms_order_bytes(&image->effects));
    if (ct_count_entries(image->soundtrack))
        g_string_append_printf(out, "        .db %d\n", track);
}

// One song without settings needs no table.
static void write_songs(GString *out, const ct_sms_image *image) {
    g_string_append(out, "ct_songs:\n");
    for (int track = 0; track < image->song_count; track++) {
        g_string_append_printf(out, "ct_song_entry_%d:\n", track);
        gsize start = out->len;
        write_settings(out, image, track);
        if (image->song_count > 1 || out->len > start)
            g_string_append_printf(out, "        .dw ct_song_%d\n", track);
    }
}

// An order has two bits for each tone, from the low end.
static void write_orders(GString *out, const ct_sms_image *image) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (int number = 0; number < image->effects.order_count; number++) {
        for (int kind = 0; kind < ct_sms_order_bytes(&image->effects); kind++) {
            const uint8_t *tones = image->effects.orders[number].tones[kind];
            ct_put_number(bytes, tones[0] | tones[1] << 2 | tones[2] << 4 | END_OF_ORDER << 6, 1);
        }
    }
    ct_sdas_bytes(out, "ct_orders", bytes->data, bytes->len);
}

// PSGlib's calls take the address of a song or an effect, which here is that of its entry in a table.
static void write_psglib_names(GString *out, const ct_sms_image *image) {
    g_auto(GStrv) names = ct_sms_psglib_assets(image);
    for (int track = 0; names[track]; track++) {
        if (track < image->song_count)
            g_string_append_printf(out, "_%s == ct_song_entry_%d\n", names[track], track);
        else
            g_string_append_printf(out, "_%s == ct_effects+%d\n", names[track],
                                   2 * (track - image->song_count));
    }
}

static void write_effects(GString *out, const ct_sms_image *image, const char *const *segments) {
    const GByteArray *bytes = image->effects.bytes;
    int fixed = image->effects.offsets[image->fixed_effects];
    write_orders(out, image);
    g_string_append(out, "ct_effects:\n");
    for (int effect = 0; effect <= image->effect_count; effect++) {
        bool in_bank = ct_sms_has_effect_bank(image) && effect >= image->fixed_effects;
        g_string_append_printf(out, "        .dw ct_%srecords+%d\n", in_bank ? "more_" : "",
                               image->effects.offsets[effect] - (in_bank ? fixed : 0));
    }
    ct_sdas_bytes(out, "ct_records", bytes->data, fixed);
    if (!ct_sms_has_effect_bank(image))
        return;
    enter_area(out, image, segments, CT_BANK_SEGMENT, CT_SMS_EFFECT_BANK);
    ct_sdas_bytes(out, "ct_more_records", bytes->data + fixed, bytes->len - fixed);
    enter_area(out, image, segments, CT_DATA_SEGMENT, 0);
}

static void write_data(GString *out, const ct_sms_image *image, const char *const *segments) {
    g_string_append(out, "ct_data:\n");
    write_songs(out, image);
    if (ct_sms_has_flow(image))
        ct_sms_write_flow(out, image);
    write_fixed_players(out, image, CT_DATA_SEGMENT);
    for (int track = 0; !ct_sms_has_flow(image) && track < image->song_count; track++)
        g_string_append_printf(out, "ct_song_%d = ct_part_%d_0\n", track, track);
    if (image->effect_count)
        write_effects(out, image, segments);
    write_psglib_names(out, image);
}

GString *ct_sms_source(const ct_sms_image *image, const char *const *segments) {
    GString *out = g_string_new(CT_SOURCE_NOTICE "        .module cartune\n\n");
    define_features(out, image);
    include(out, "constants", true);
    include(out, "macros", true);
    enter_area(out, image, segments, CT_RAM_SEGMENT, 0);
    write_variables(out, image);
    enter_area(out, image, segments, CT_CODE_SEGMENT, 0);
    write_code(out, image);
    enter_area(out, image, segments, CT_DATA_SEGMENT, 0);
    write_data(out, image, segments);
    for (int number = 0; image->bank_bytes && number < (int)image->banks->len; number++) {
        enter_area(out, image, segments, CT_BANK_SEGMENT, number);
        write_bank(out, image, number);
    }
    ct_list_calls(out, CT_SMS_CALLS, ct_sms_call_needs(image), "        .globl %s\n_%s == %s\n");
    return out;
}
