// Writes the folder for a game: the driver with its data as source, its headers, and a README.
#include "target/nes/outputs.h"

#include "target/embedded.h"
#include "target/names.h"
#include "target/nes/calls.h"
#include "target/nes/dialect.h"
#include "target/nes/readme.h"
#include "target/nes/source.h"

typedef struct {
    GString *out;
    const char *before, *between; // the name
} definer;

static void define(definer d, const char *name, int value) {
    g_string_append_printf(d.out, "%s%s%s%d\n", d.before, name, d.between, value);
}

static char *constants(const ct_nes_image *image, char **tracks, const char *before, const char *between) {
    static const char *const regions[] = {"CT_NTSC", "CT_PAL", "CT_DENDY"};
    static const char *const channels[] = {"CT_PULSE_1", "CT_PULSE_2", "CT_TRIANGLE", "CT_NOISE", "CT_DPCM"};
    const ct_soundtrack *soundtrack = image->soundtrack;
    int songs = (int)soundtrack->songs->len;
    definer d = {g_string_new(NULL), before, between};
    for (ct_region region = 0; region < CT_REGIONS; region++)
        define(d, regions[region], (int)region);
    if (!ct_nes_image_has_all_regions(image))
        define(d, "CT_REGION", soundtrack->region);
    for (int voice = 0; image->options.extras & CT_WITH_MUTE && voice < CT_NES_CHANNELS; voice++)
        define(d, channels[voice], 1 << voice);
    define(d, "CT_ZERO_PAGE_BYTES", ct_nes_image_segment_bytes(image, CT_ZERO_PAGE_SEGMENT, -1));
    define(d, "CT_RAM_BYTES", ct_nes_image_segment_bytes(image, CT_RAM_SEGMENT, -1));
    if (image->banks.unit) {
        define(d, "CT_MUSIC_BANKS", ct_nes_image_song_banks(image));
        define(d, "CT_SAMPLE_BANKS", ct_nes_image_sample_banks(image));
    }
    define(d, "CT_SONGS", songs);
    define(d, "CT_EFFECTS", (int)soundtrack->effects->len);
    define(d, "CT_EVERY_EFFECT", UINT8_MAX);
    for (int number = 0; tracks[number]; number++)
        define(d, tracks[number], number < songs ? number : number - songs);
    for (int number = songs; tracks[number]; number++) {
        g_autofree char *name = ct_priority_constant(tracks[number]);
        if (ct_soundtrack_track(soundtrack, number)->priority >= 0)
            define(d, name, ct_soundtrack_track(soundtrack, number)->priority);
    }
    g_auto(GStrv) entries =
        ct_entry_constants(soundtrack, ct_nes_dialect_longest_name(image->options.dialect));
    for (int number = 0; entries[number]; number++)
        define(d, entries[number], number);
    return g_string_free(d.out, false);
}

static void add_file(GArray *files, const char *name, GString *text) {
    g_array_append_vals(files, &(ct_file){g_strdup(name), g_string_free_to_bytes(text)}, 1);
}

// Frees the two texts, which fill the blanks of the file's template.
static void add_header(GArray *files, const char *name, const char *template, char *definitions,
                       char *calls) {
    GString *form = g_string_new(ct_embedded_file(template));
    g_string_replace(form, "@CONSTANTS@", definitions, 1);
    g_string_replace(form, "@CALLS@", calls, 1);
    g_free(definitions);
    g_free(calls);
    add_file(files, name, form);
}

bool ct_nes_make_folder(ct_build *build, ct_diags *diags) {
    const ct_nes_image *image = build->program;
    ct_dialect dialect = image->options.dialect;
    g_auto(GStrv) tracks = ct_track_constants(image->soundtrack, ct_nes_dialect_longest_name(dialect));
    g_autoptr(GString) source = ct_nes_source(image, image->options.segments);
    GArray *files = build->folder = g_array_new(false, false, sizeof(ct_file));
    g_array_set_clear_func(files, ct_file_clear);
    if (dialect == CT_CA65) {
        add_file(files, "cartune.s", g_steal_pointer(&source));
        add_header(files, "cartune.inc", "nes/cartune.inc.txt", constants(image, tracks, "", " = "),
                   ct_nes_list_calls(image, CT_FOR_ASSEMBLY));
        add_header(files, "cartune.h", "nes/cartune.h.txt", constants(image, tracks, "#define ", " "),
                   ct_nes_list_calls(image, CT_FOR_C));
    } else if (ct_nes_translate(files, source->str, dialect, diags)) {
        add_header(files, "cartune.inc", "nes/dialect.inc.txt", constants(image, tracks, "", " = "),
                   g_strdup(""));
    } else {
        return false;
    }
    add_file(files, "README.md", ct_nes_readme(image, &build->costs, tracks));
    return true;
}
