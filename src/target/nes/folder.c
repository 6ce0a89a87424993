// Writes the folder for a game: the driver with its data as one source file, its headers, and a README.
#include "target/nes/outputs.h"

#include "target/embedded.h"
#include "target/names.h"
#include "target/nes/source.h"
#include "target/nes/verify.h"

static char *game_source(const ct_nes_image *image, const char *const *segments) {
    ct_sample_place place = {image->soundtrack->samples, &image->samples, .linked = true};
    g_autofree char *volume = ct_nes_volume_source(ct_nes_image_volume(image, 0), &place, segments);
    return g_strconcat("; " CT_MARK "; the next build replaces this file.\n", volume, "\n",
                       ct_embedded_file("nes/game.s"), NULL);
}

// Links the source as a game would, with the reserve for the calls that it adds, and measures that.
static bool measure(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    g_autofree char *source = game_source(image, NULL);
    g_auto(ct_linked) linked = {0};
    ct_memory_map map = {image->origin - image->reserve, CT_NES_DRIVER_ZERO_PAGE, CT_NES_DRIVER_RAM,
                         .samples = image->sample_address};
    if (!ct_cc65_link(&linked, source, map, diags))
        return false;
    g_autoptr(GByteArray) rom =
        g_byte_array_new_take(g_malloc0(map.origin - CT_NES_ROM_BASE + 1), map.origin - CT_NES_ROM_BASE);
    ct_nes_program program = image->program;
    program.rom =
        g_byte_array_append(rom, g_bytes_get_data(linked.bytes, NULL), g_bytes_get_size(linked.bytes));
    program.init = ct_linked_symbol(&linked, "ct_play");
    program.play = ct_linked_symbol(&linked, "ct_update");
    costs->driver_bytes = ct_linked_symbol(&linked, "__CODE_SIZE__");
    return ct_nes_verify_movable(&program, image->soundtrack, costs, diags);
}

// A definition is `before`, the name, `between` and the value.
static char *constants(const ct_soundtrack *soundtrack, char **songs, const char *before,
                       const char *between) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%sCT_REGION%s%d\n", before, between, soundtrack->region);
    g_string_append_printf(out, "%sCT_SONGS%s%u\n", before, between, soundtrack->songs->len);
    for (int number = 0; songs[number]; number++)
        g_string_append_printf(out, "%s%s%s%d\n", before, songs[number], between, number);
    return g_string_free(out, false);
}

static char *costs_as_markdown(const ct_nes_image *image, const ct_costs *costs, char **songs,
                               const char *const *segments) {
    const ct_linked *linked = &ct_nes_image_volume(image, 0)->linked;
    static const char *const contents[] = {"Code", "Songs and tables", "Variables in the zero page",
                                           "Other variables",
                                           "Samples, which start on a multiple of 64 from $C000 up"};
    const int bytes[] = {costs->driver_bytes, costs->data_bytes,
                         ct_linked_symbol(linked, "__ZEROPAGE_SIZE__"),
                         ct_linked_symbol(linked, "__BSS_SIZE__"), costs->sample_bytes};
    GString *out = g_string_new("| Segment | Holds | Bytes |\n|---|---|---|\n");
    for (int kind = 0; kind < CT_SEGMENT_KINDS; kind++)
        if (bytes[kind])
            g_string_append_printf(out, "| `%s` | %s | %d |\n", ct_nes_segment(segments, kind),
                                   contents[kind], bytes[kind]);
    g_string_append_printf(out,
                           "\nThe songs are for %s. A call takes up to %d bytes of stack. The peak and the "
                           "start hold wherever the linker\nputs things.\n\n"
                           "| Song | Mean cycles | Peak | `ct_play` |\n|---|---|---|---|\n",
                           ct_region_name(image->soundtrack->region), costs->stack_bytes);
    for (int number = 0; songs[number]; number++) {
        const ct_song_costs *own = &g_array_index(costs->songs, ct_song_costs, number);
        g_string_append_printf(out, "| `%s` | %d | %d | %d |\n", songs[number], own->mean_cycles,
                               own->peak_cycles, own->start_cycles);
    }
    return g_string_free(out, false);
}

static void add_file(GArray *files, const char *name, char *text) {
    g_array_append_vals(files, &(ct_file){name, g_bytes_new_take(text, strlen(text))}, 1);
}

// Frees `text`, which takes the place of `blank` in the file's template.
static void add_form(GArray *files, const char *name, const char *blank, char *text) {
    g_autofree char *path = g_strdup_printf("nes/%s.txt", name);
    GString *form = g_string_new(ct_embedded_file(path));
    g_string_replace(form, blank, text, 1);
    g_free(text);
    add_file(files, name, g_string_free(form, false));
}

bool ct_nes_make_folder(ct_build *build, const char *const *segments, ct_diags *diags) {
    const ct_nes_image *image = build->program;
    if (!measure(image, &build->costs, diags))
        return false;
    g_auto(GStrv) songs = ct_song_constants(image->soundtrack);
    GArray *files = build->folder = g_array_new(false, false, sizeof(ct_file));
    g_array_set_clear_func(files, ct_file_clear);
    add_file(files, "cartune.s", game_source(image, segments));
    add_form(files, "cartune.inc", "@CONSTANTS@", constants(image->soundtrack, songs, "", " = "));
    add_form(files, "cartune.h", "@CONSTANTS@", constants(image->soundtrack, songs, "#define ", " "));
    add_form(files, "README.md", "@COSTS@\n", costs_as_markdown(image, &build->costs, songs, segments));
    return true;
}
