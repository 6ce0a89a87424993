// The README of a game's folder: this build's files, calls and costs.
#include "consoles/nes/output/outputs.h"

#include "base/embedded.h"
#include "build/folder.h"
#include "consoles/nes/emit/source.h"

static void append_place(GString *out, const ct_nes_image *image, ct_segment_kind kind, int bank) {
    static const char *const contents[CT_SEGMENT_KINDS] = {
        "Code",
        "Data",
        "Variables in the zero page",
        "Other variables",
        "Samples, which start on a multiple of 64 from $C000 up",
        "A bank of songs, with its own player"};
    int bytes = ct_nes_image_segment_bytes(image, kind, bank);
    g_autofree char *segment = ct_nes_segment(image->options.segments, kind, bank),
                    *file = ct_nes_dialect_file(segment);
    const char *address = kind == CT_ZERO_PAGE_SEGMENT ? "CT_ZERO_PAGE_AT" : "CT_RAM_AT";
    if (bytes)
        g_string_append_printf(out, "| `%s` | %s | %d |\n",
                               image->options.dialect == CT_CA65 ? segment
                               : file                            ? file
                                                                 : address,
                               contents[kind], bytes);
}

static char *places(const ct_nes_image *image) {
    GString *out = g_string_new(NULL);
    for (ct_segment_kind kind = 0; kind < CT_SAMPLE_SEGMENT + !image->layout.sample_bytes; kind++)
        append_place(out, image, kind, -1);
    for (int bank = 0; bank < ct_nes_image_sample_banks(image); bank++)
        append_place(out, image, CT_SAMPLE_SEGMENT, bank);
    for (int bank = 0; bank < ct_nes_image_song_banks(image); bank++)
        append_place(out, image, CT_BANK_SEGMENT, bank);
    return g_string_free(out, false);
}

static char *costs_as_markdown(const ct_nes_image *image, const ct_costs *costs) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(
        out,
        "The sound is for %s. `ct_update` takes at most **%d cycles**, whatever the game does and wherever\n"
        "things are placed, and a call takes up to %d bytes of stack. Played alone%s:\n\n",
        costs->all_regions ? "any region" : ct_region_name(image->soundtrack->region), ct_worst_cycles(costs),
        costs->stack_bytes, costs->all_regions ? " on NTSC" : "");
    ct_tabulate_costs(out, image->soundtrack, costs, ct_nes_dialect_longest_name(image->options.dialect));
    return g_string_free(out, false);
}

GString *ct_nes_readme(const ct_nes_image *image, const ct_costs *costs) {
    g_autofree char *calls = ct_nes_list_calls(image, CT_FOR_README), *where = places(image),
                    *figures = costs_as_markdown(image, costs);
    bool switches = image->layout.song_bytes || image->layout.sample_bytes;
    const char *setup =
        image->options.dialect == CT_CA65 ? "nes/setup-ca65.md.txt" : "nes/setup-dialect.md.txt";
    return ct_fill_template("nes/README.md.txt", "@SETUP@", ct_driver_text(setup), "@PLACES@", where,
                            "@BANKS@", switches ? ct_driver_text("nes/setup-banks.md.txt") : "", "@CALLS@",
                            calls, "@COSTS@\n", figures, NULL);
}
