// Writes the folder for a game: the driver with its data as source, its headers, and a README.
#include "consoles/nes/output/outputs.h"

#include "build/folder.h"
#include "consoles/nes/emit/source.h"

static char *constants(const ct_nes_image *image, const char *before, const char *between) {
    static const char *const regions[] = {"CT_NTSC", "CT_PAL", "CT_DENDY"};
    static const char *const channels[] = {"CT_PULSE_1", "CT_PULSE_2", "CT_TRIANGLE", "CT_NOISE", "CT_DPCM"};
    const ct_soundtrack *soundtrack = image->soundtrack;
    int songs = (int)soundtrack->songs->len;
    ct_definer d = {g_string_new(NULL), before, between};
    for (ct_region region = 0; region < CT_REGIONS; region++)
        ct_define(d, regions[region], (int)region);
    if (!ct_nes_image_has_all_regions(image))
        ct_define(d, "CT_REGION", soundtrack->region);
    for (int voice = 0; image->options.extras & CT_WITH_MUTE && voice < CT_APU_CHANNELS; voice++)
        ct_define(d, channels[voice], 1 << voice);
    ct_define(d, "CT_ZERO_PAGE_BYTES", ct_nes_image_segment_bytes(image, CT_ZERO_PAGE_SEGMENT, -1));
    ct_define(d, "CT_RAM_BYTES", ct_nes_image_segment_bytes(image, CT_RAM_SEGMENT, -1));
    if (image->layout.unit) {
        ct_define(d, "CT_MUSIC_BANKS", ct_nes_image_song_banks(image));
        ct_define(d, "CT_SAMPLE_BANKS", ct_nes_image_sample_banks(image));
    }
    ct_define(d, "CT_SONGS", songs);
    ct_define(d, "CT_EFFECTS", (int)soundtrack->effects->len);
    ct_define(d, "CT_EVERY_EFFECT", UINT8_MAX);
    ct_define_tracks(d, soundtrack, ct_nes_dialect_longest_name(image->options.dialect));
    return g_string_free(d.out, false);
}

// Frees the two texts, which fill the blanks of the file's template.
static void add_header(GArray *files, const char *name, const char *template, char *definitions,
                       char *calls) {
    ct_folder_add(files, name,
                  ct_fill_template(template, "@CONSTANTS@", definitions, "@CALLS@", calls, NULL));
    g_free(definitions);
    g_free(calls);
}

bool ct_nes_make_folder(ct_build *build, ct_diags *diags) {
    const ct_nes_image *image = build->program;
    ct_dialect dialect = image->options.dialect;
    g_autoptr(GString) source = ct_nes_source(image, image->options.segments);
    GArray *files = build->folder = ct_folder_new();
    if (dialect == CT_CA65) {
        ct_folder_add(files, "cartune.s", g_steal_pointer(&source));
        add_header(files, "cartune.inc", "nes/cartune.inc.txt", constants(image, "", " = "),
                   ct_nes_list_calls(image, CT_FOR_ASSEMBLY));
        add_header(files, "cartune.h", "cartune.h.txt", constants(image, "#define ", " "),
                   ct_nes_list_calls(image, CT_FOR_C));
    } else if (ct_nes_translate(files, source->str, dialect, diags)) {
        add_header(files, "cartune.inc", "dialect.inc.txt", constants(image, "", " = "), g_strdup(""));
    } else {
        return false;
    }
    ct_folder_add(files, "README.md", ct_nes_readme(image, &build->costs));
    return true;
}
