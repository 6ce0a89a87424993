// Writes an image as one ca65 source: the symbols that cut the driver to fit, the files of drivers/nes/ that
// it needs, and the data. A player is a macro, which is expanded once for each bank, in a scope with that
// bank's own symbols.
#include "consoles/nes/emit/source.h"

char *ct_nes_segment(const char *const *segments, ct_segment_kind kind, int bank) {
    static const char *const usual[CT_SEGMENT_KINDS] = {"CODE", "RODATA",  "ZEROPAGE",
                                                        "BSS",  "SAMPLES", "MUSIC"};
    const char *name = segments && segments[kind] ? segments[kind] : usual[kind];
    return bank == CT_NO_BANK ? g_strdup(name) : g_strdup_printf("%s_%d", name, bank);
}

static void include(GString *out, const char *name) {
    ct_asm_include(out, "nes", name);
}

static void include_if(GString *out, const char *name, bool is_needed) {
    if (is_needed)
        include(out, name);
}

static void enter_segment(GString *out, const char *const *segments, ct_segment_kind kind, int bank) {
    g_autofree char *name = ct_nes_segment(segments, kind, bank);
    g_string_append_printf(out, "\n.segment \"%s\"\n", name);
}

// Appends `directive` for each name that `text` has after `keyword` at the start of a line.
static void undo_each(GString *out, const char *text, const char *keyword, const char *directive) {
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autofree char *start = g_strconcat("\n", keyword, " ", NULL);
    for (const char *at = text; (at = strstr(at, start));) {
        at += strlen(start);
        g_string_append_printf(lines, "%s %.*s\n", directive, (int)strcspn(at, " \n"), at);
    }
    g_string_append(out, lines->str);
}

// A bank that is switched in has its player's code and its data in one segment. The others use those of the
// code and of the data.
static void write_player(GString *out, const ct_nes_image *image, const ct_nes_bank *bank,
                         const char *scope) {
    g_autoptr(GString) features = g_string_new("\n"), start_tables = g_string_new(NULL);
    ct_nes_define_player(features, image, bank);
    g_string_append_printf(out, "%s.scope %s\n", features->str, scope);
    if (bank->of_effects) {
        ct_write_variables(out, &image->memory, true);
        g_string_append_printf(out, ".segment CT_CODE_SEGMENT\n        %s_player\n",
                               bank->record_bytes ? "records" : "effects");
    } else {
        ct_nes_write_start_values(out, start_tables, image, bank);
        g_string_append(out, "        music_player\n    .delmacro set_start_values\n");
    }
    if (bank->of_effects || !image->layout.song_bytes)
        g_string_append(out, ".segment CT_DATA_SEGMENT\n");
    g_string_append_printf(out, "ct_data:\n%s", start_tables->str);
    ct_nes_write_tables(out, image, bank);
    if (bank->light_ticks)
        ct_nes_write_light_ticks(out, bank, image->needs.music.wide_light_ticks);
    g_string_append(out, ".endscope\n");
    undo_each(out, features->str, ".define", ".undefine");
}

static void write_music(GString *out, const ct_nes_image *image, const char *const *segments) {
    include(out, "update");
    if (image->layout.song_bytes) {
        include(out, "banks");
        for (int bank = 0; bank < (int)image->banks->len; bank++) {
            g_autofree char *scope = g_strdup_printf("music_%d", bank);
            enter_segment(out, segments, CT_BANK_SEGMENT, bank);
            write_player(out, image, ct_nes_image_bank(image, bank), scope);
        }
        enter_segment(out, segments, CT_DATA_SEGMENT, CT_NO_BANK);
        ct_nes_write_bank_index(out, image);
    } else if (image->banks->len) {
        write_player(out, image, ct_nes_image_bank(image, 0), "music");
        g_string_append(out, "ct_play = music::ct_play\nct_music_levels = music::ct_level_pool\n");
        if (ct_nes_image_has_all_regions(image))
            g_string_append(out, "ct_music_light_ticks = music::ct_light_ticks\n");
    }
}

static void write_samples(GString *out, const ct_nes_image *image, const char *const *segments) {
    const GByteArray *bytes = image->samples.bytes;
    guint bank_bytes = image->layout.sample_bytes ? (guint)image->layout.sample_bytes : bytes->len;
    for (guint bank = 0, offset = 0; offset < bytes->len; bank++, offset += bank_bytes) {
        g_autofree char *label = g_strdup_printf("ct_samples_%u", bank);
        enter_segment(out, segments, CT_SAMPLE_SEGMENT, image->layout.sample_bytes ? (int)bank : CT_NO_BANK);
        g_string_append(out, ".assert * >= $C000 && * .mod 64 = 0, lderror, "
                             "\"cartune's samples must start on a multiple of 64 from $C000 up; "
                             "give their segment such a start\"\n");
        ct_ca65_bytes(out, label, bytes->data + offset, MIN(bank_bytes, bytes->len - offset));
    }
}

static void write_driver(GString *out, const ct_nes_image *image, const char *const *segments) {
    const ct_nes_needs *needs = &image->needs;
    bool is_game = image->options.output == CT_OUTPUT_FOLDER;
    ct_write_variables(out, &image->memory, false);
    if (image->expansion.count)
        ct_nes_write_expansion(out, &image->expansion);
    if (image->effects) {
        write_player(out, image, image->effects, "effects");
        if (needs->has_expansion_effects)
            g_string_append(out, "ct_serve_expansion_effect = effects::ct_serve_expansion_voice\n");
        ct_nes_write_effect_index(out, image);
        include(out, "effects");
    }
    include_if(out, "mixer", needs->mixes);
    include_if(out, "smooth", needs->modes.smooth);
    if (ct_nes_modes_differ(needs->modes)) {
        include(out, "modes");
        ct_nes_write_modes(out, image->soundtrack);
    }
    include_if(out, "volume", image->options.extras & CT_WITH_VOLUME);
    if (ct_flow_features(image->soundtrack))
        ct_nes_write_flow(out, image);
    if (ct_nes_image_varies_tempo(image)) {
        include(out, "tempo");
        ct_nes_write_first_speeds(out, image);
    }
    write_music(out, image, segments);
    include(out, needs->mixes ? "mixer_calls" : "calls");
    include_if(out, "samples", needs->music.sample_loops);
    include_if(out, "cues", image->options.extras & CT_WITH_CUES);
    include_if(out, "game", is_game);
    include_if(out, "detect_region", is_game && needs->all_regions);
    include_if(out, "famitone2", image->options.compat);
    include_if(out, "famistudio", image->options.compat & CT_LIKE_FAMISTUDIO);
    write_samples(out, image, segments);
}

// A game may include the source in its own, so only the calls' names are left defined.
GString *ct_nes_source(const ct_nes_image *image, const char *const *segments) {
    static const char *const kinds[] = {"CODE", "DATA", "ZERO_PAGE", "RAM"};
    static const char *const macro_files[] = {
        "constants", "pointers", "level", "pitch",   "voice",        "notes",        "actions", "stream",
        "events",    "music",    "lanes", "records", "effect_notes", "mixer_events", "pace",    "regions"};
    g_autoptr(GString) features = g_string_new("\n");
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autofree char *name = ct_nes_segment(segments, kind, CT_NO_BANK);
        g_string_append_printf(features, ".define CT_%s_SEGMENT \"%s\"\n", kinds[kind], name);
    }
    g_string_append_printf(features, ".define CT_SWITCH_SAMPLES %s\n.global CT_SWITCH_SAMPLES\n",
                           image->options.compat & CT_LIKE_FAMISTUDIO ? "famistudio_dpcm_bank_callback"
                                                                      : "ct_switch_bank");
    ct_nes_define_driver(features, image);
    GString *out = g_string_new(CT_SOURCE_NOTICE);
    g_string_append_printf(out, "%s.global ct_switch_bank\n.pushseg\n.scope cartune\n", features->str);
    for (size_t i = 0; i < G_N_ELEMENTS(macro_files); i++)
        include(out, macro_files[i]);
    include_if(out, "kinds", image->expansion.count);
    ct_nes_list_kinds(out, &image->expansion);
    write_driver(out, image, segments);
    g_string_append(out, "\n.endscope\n.popseg\n");
    undo_each(out, out->str, ".macro", ".delmacro");
    undo_each(out, features->str, ".define", ".undefine");
    ct_nes_export_calls(out, image);
    include_if(out, "neslib", image->options.compat & CT_LIKE_FAMITONE2);
    include_if(out, "famistudio_names", image->options.compat & CT_LIKE_FAMISTUDIO);
    return out;
}
