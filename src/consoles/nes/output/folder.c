// Writes the folder for a game: the driver with its data as source, its headers, and a README.
#include "consoles/nes/output/outputs.h"

#include "base/embedded.h"
#include "consoles/nes/emit/source.h"

// Every channel of the chip has its constant, so that a game still assembles when its songs leave one out.
static void define_expansion_channels(ct_definer d, int chips) {
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        for (int voice = 0; chips >> number & 1 && voice < CT_EXPANSIONS[number]->channel_count; voice++) {
            g_autofree char *upper = g_ascii_strup(CT_EXPANSIONS[number]->voices[voice].name, -1);
            g_autofree char *name = g_strconcat("CT_", g_strdelimit(upper, " ", '_'), NULL);
            ct_define(d, name, 1 << voice);
        }
    }
}

static GString *constants(const ct_nes_image *image, const char *before, const char *between) {
    static const char *const regions[] = {"CT_NTSC", "CT_PAL", "CT_DENDY"};
    static const char *const channels[] = {"CT_PULSE_1", "CT_PULSE_2", "CT_TRIANGLE", "CT_NOISE", "CT_DPCM"};
    const ct_soundtrack *soundtrack = image->soundtrack;

    ct_definer d = {g_string_new(NULL), before, between};
    for (ct_region region = 0; region < CT_REGIONS; region++)
        ct_define(d, regions[region], (int)region);
    if (!ct_nes_image_has_all_regions(image))
        ct_define(d, "CT_REGION", soundtrack->region);
    for (int voice = 0; image->options.extras & CT_WITH_MUTE && voice < CT_APU_CHANNELS; voice++)
        ct_define(d, channels[voice], 1 << voice);
    if (image->options.extras & CT_WITH_MUTE)
        define_expansion_channels(d, image->expansion.chips);
    if (image->options.extras & CT_WITH_TEMPO)
        ct_define(d, "CT_TEMPO_NORMAL", CT_TEMPO_NORMAL);
    ct_define(d, "CT_ZERO_PAGE_BYTES", ct_nes_image_segment_bytes(image, CT_ZERO_PAGE_SEGMENT, CT_NO_BANK));
    ct_define(d, "CT_RAM_BYTES", ct_nes_image_segment_bytes(image, CT_RAM_SEGMENT, CT_NO_BANK));
    if (image->layout.unit) {
        ct_define(d, "CT_MUSIC_BANKS", ct_nes_image_song_banks(image));
        ct_define(d, "CT_SAMPLE_BANKS", ct_nes_image_sample_banks(image));
    }
    ct_define(d, "CT_SONGS", (int)soundtrack->songs->len);
    ct_define(d, "CT_EFFECTS", (int)soundtrack->effects->len);
    ct_define(d, "CT_EVERY_EFFECT", UINT8_MAX);
    ct_define_tracks(d, soundtrack, ct_nes_dialect_longest_name(image->options.dialect));
    return d.out;
}

static GString *assembly_header(const ct_nes_image *image) {
    g_autoptr(GString) definitions = constants(image, "", " = "), calls = g_string_new(NULL);
    ct_list_calls(calls, CT_NES_CALLS, ct_nes_call_needs(image), ".global %s\n");
    if (image->options.compat & CT_LIKE_FAMISTUDIO)
        g_string_append(
            calls,
            ".globalzp FAMISTUDIO_SFX_CH0, FAMISTUDIO_SFX_CH1, FAMISTUDIO_SFX_CH2, FAMISTUDIO_SFX_CH3\n");
    if (image->options.compat & CT_LIKE_FAMITONE2)
        g_string_append(calls, ".globalzp FT_SFX_CH0, FT_SFX_CH1, FT_SFX_CH2, FT_SFX_CH3\n");
    return ct_fill_template(image->options.dialect == CT_CA65 ? "nes/cartune.inc.txt" : "dialect.inc.txt",
                            "@CONSTANTS@", definitions->str, "@CALLS@", calls->str, NULL);
}

static GString *c_header(const ct_nes_image *image) {
    g_autoptr(GString) definitions = constants(image, "#define ", " ");
    g_autoptr(GString) calls = ct_declare_calls(CT_NES_CALLS, ct_nes_call_needs(image));
    if (image->options.compat & CT_LIKE_FAMISTUDIO)
        g_string_append(calls, ct_driver_text("nes/famistudio.h.txt"));
    if (image->options.compat & CT_LIKE_FAMITONE2)
        g_string_append(calls, ct_driver_text("nes/neslib.h.txt"));
    return ct_fill_template("cartune.h.txt", "@CONSTANTS@", definitions->str, "@CALLS@", calls->str, NULL);
}

// A row of the README's table. Other assemblers than ca65 have a file for ROM, and a constant for variables.
static void append_place(GString *out, const ct_nes_image *image, ct_segment_kind kind, int bank) {
    static const char *const contents[CT_SEGMENT_KINDS] = {
        "Code",
        "Data",
        "Variables in the zero page",
        "Other variables",
        "Samples, which start on a multiple of 64 from $C000 up",
        "A bank of songs, with its own player"};
    int bytes = ct_nes_image_segment_bytes(image, kind, bank);
    g_autofree char *segment = ct_nes_segment(image->options.segments, kind, bank);
    g_autofree char *file = ct_nes_dialect_file(segment);
    const char *place = kind == CT_ZERO_PAGE_SEGMENT ? "CT_ZERO_PAGE_AT" : "CT_RAM_AT";
    if (image->options.dialect == CT_CA65)
        place = segment;
    else if (file)
        place = file;
    if (bytes)
        g_string_append_printf(out, "| `%s` | %s | %d |\n", place, contents[kind], bytes);
}

static GString *readme(const ct_nes_image *image, const ct_costs *costs) {
    g_autoptr(GString) places = g_string_new(NULL), figures = g_string_new(NULL);
    ct_segment_kind last_fixed = image->layout.sample_bytes ? CT_RAM_SEGMENT : CT_SAMPLE_SEGMENT;
    for (ct_segment_kind kind = 0; kind <= last_fixed; kind++)
        append_place(places, image, kind, CT_NO_BANK);
    for (int bank = 0; bank < costs->sample_banks; bank++)
        append_place(places, image, CT_SAMPLE_SEGMENT, bank);
    for (int bank = 0; bank < costs->song_banks; bank++)
        append_place(places, image, CT_BANK_SEGMENT, bank);
    if (image->options.dialect == CT_NESASM)
        g_string_append(places, ct_driver_text("nes/setup-nesasm.md.txt"));
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        g_autofree char *text = g_strdup_printf("nes/setup-%s.md.txt", CT_NES_CHIPS[number]->name);
        if (image->expansion.chips >> number & 1)
            g_string_append_printf(places, "\n%s", ct_driver_text(text));
    }
    g_string_printf(
        figures,
        "The sound is for %s. `ct_update` takes at most **%d cycles**, whatever the game does and wherever\n"
        "things are placed, and a call takes up to %d bytes of stack. Played alone%s:\n\n",
        costs->all_regions ? "any region" : ct_region_name(image->soundtrack->region), ct_worst_cycles(costs),
        costs->stack_bytes, costs->all_regions ? " on NTSC" : "");
    ct_tabulate_costs(figures, image->soundtrack, costs, ct_nes_dialect_longest_name(image->options.dialect));
    return ct_fill_readme((ct_readme){"nes", image->options.dialect == CT_CA65 ? "ca65" : "dialect",
                                      .has_banks = image->layout.song_bytes || image->layout.sample_bytes,
                                      places->str, CT_NES_CALLS, ct_nes_call_needs(image), figures->str});
}

bool ct_nes_make_folder(ct_build *build, ct_diags *diags) {
    const ct_nes_image *image = build->program;
    ct_dialect dialect = image->options.dialect;
    g_autoptr(GString) source = ct_nes_source(image, image->options.segments);
    GArray *files = build->folder = ct_folder_new();
    if (dialect == CT_CA65)
        ct_folder_add(files, "cartune.s", g_steal_pointer(&source));
    else if (!ct_nes_translate(files, source->str, dialect, diags))
        return false;
    ct_folder_add(files, "cartune.inc", assembly_header(image));
    if (dialect == CT_CA65)
        ct_folder_add(files, "cartune.h", c_header(image));
    ct_folder_add(files, "README.md", readme(image, &build->costs));
    return true;
}
