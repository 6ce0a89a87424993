// Writes the folder for a game: the driver with its data as source, its headers, and a README.

#include "base/embedded.h"
#include "consoles/sms/output/outputs.h"
#include "consoles/sms/run/console.h"

// Counted from the songs' first.
static int lowest_bank(const ct_sms_image *image) {
    return ct_sms_has_effect_bank(image) ? CT_SMS_EFFECT_BANK : 0;
}

static int count_banks(const ct_sms_image *image) {
    return (image->bank_bytes ? (int)image->banks->len : 0) - lowest_bank(image);
}

static GString *constants(const ct_sms_image *image, ct_definer d) {
    static const char *const channels[] = {"CT_TONE_0", "CT_TONE_1", "CT_TONE_2", "CT_NOISE"};
    int effects = (int)image->soundtrack->effects->len;
    for (int voice = 0; image->options.extras & CT_WITH_MUTE && voice < CT_PSG_CHANNELS; voice++)
        ct_define(d, channels[voice], 1 << voice);
    ct_define(d, "CT_RAM_BYTES", image->cartridge.ram_bytes);
    if (count_banks(image)) {
        ct_define(d, "CT_FIRST_BANK", image->first_bank + lowest_bank(image));
        ct_define(d, "CT_SOUND_BANKS", count_banks(image));
    }
    ct_define(d, "CT_SONGS", (int)image->soundtrack->songs->len);
    ct_define(d, "CT_EFFECTS", effects);
    if (effects != UINT8_MAX + 1) // so many would leave no number for this
        ct_define(d, "CT_EVERY_EFFECT", ct_sms_has_wide_effects(image) ? UINT16_MAX : UINT8_MAX);
    ct_define(d, "CT_USUAL_PRIORITY", CT_SMS_USUAL_PRIORITY);
    ct_define(d, "CT_DROPPED", CT_SMS_DROPPED);
    ct_define_tracks(d, image->soundtrack, CT_LONGEST_NAME);
    return d.out;
}

static GString *c_header(const ct_sms_image *image) {
    g_autoptr(GString) definitions = constants(image, (ct_definer){g_string_new(NULL), "#define ", " "});
    g_autoptr(GString) calls = ct_declare_calls(CT_SMS_CALLS, ct_sms_call_needs(image));
    g_auto(GStrv) assets = ct_sms_psglib_assets(image);
    g_string_append(calls, *assets ? ct_driver_text("sms/psglib.h.txt") : "");
    for (char **name = assets; *name; name++)
        g_string_append_printf(calls, "extern const unsigned char %s[];\n#define %s_bank 0\n", *name, *name);
    return ct_fill_template("cartune.h.txt", "@CONSTANTS@", definitions->str, "@CALLS@", calls->str, NULL);
}

static GString *assembly_header(const ct_sms_image *image) {
    g_autoptr(GString) text = constants(image, ct_sms_definer(g_string_new(NULL), image->options.dialect));
    if (image->options.dialect == CT_SDAS)
        ct_list_calls(text, CT_SMS_CALLS, ct_sms_call_needs(image), "        .globl %s\n");
    return ct_fill_template("dialect.inc.txt", "@CONSTANTS@", text->str, NULL);
}

// A row of the README's table. Other assemblers than sdasz80 have a file for ROM, and a constant for
// variables.
static void append_place(GString *out, const ct_sms_image *image, ct_segment_kind kind, int bank, int bytes) {
    static const char *const contents[CT_SEGMENT_KINDS] = {
        "Code", "Data", [CT_RAM_SEGMENT] = "Variables", [CT_BANK_SEGMENT] = "A bank, at $8000"};
    g_autofree char *area = ct_sms_area(image, image->options.segments, kind, bank);
    g_autofree char *file = kind == CT_RAM_SEGMENT ? g_strdup("CT_RAM_AT") : ct_sms_dialect_file(area);
    g_string_append_printf(out, "| `%s` | %s | %d |\n", image->options.dialect == CT_SDAS ? area : file,
                           contents[kind], bytes);
}

static GString *places(const ct_sms_image *image) {
    GString *out = g_string_new(NULL);
    int code = ct_assembly_place(&image->assembly, "ct_data").offset;
    append_place(out, image, CT_CODE_SEGMENT, 0, code);
    append_place(out, image, CT_DATA_SEGMENT, 0,
                 (int)ct_assembly_find_area(&image->assembly, "_CODE")->bytes->len - code);
    append_place(out, image, CT_RAM_SEGMENT, 0, image->cartridge.ram_bytes);
    for (int number = 0; number < count_banks(image); number++) {
        int bank = lowest_bank(image) + number;
        g_autofree char *area = ct_sms_area(image, NULL, CT_BANK_SEGMENT, bank);
        append_place(out, image, CT_BANK_SEGMENT, bank,
                     (int)ct_assembly_find_area(&image->assembly, area)->bytes->len);
    }
    return out;
}

static GString *readme(const ct_sms_image *image, const ct_costs *costs) {
    g_autoptr(GString) where = places(image), figures = g_string_new(NULL);
    g_string_append_printf(
        figures,
        "The sound is for %s. `ct_update` takes at most **%d T-states**, whatever the game does, and a\n"
        "call takes up to %d bytes of stack. Played alone, on %s:\n\n",
        costs->all_regions ? "either region" : ct_region_name(image->soundtrack->region),
        ct_worst_cycles(costs), costs->stack_bytes, ct_region_name(image->soundtrack->region));
    ct_tabulate_costs(figures, image->soundtrack, costs, CT_LONGEST_NAME);
    GString *text = ct_fill_readme((ct_readme){"sms", image->options.dialect == CT_SDAS ? "sdas" : "dialect",
                                               .has_banks = count_banks(image), where->str, CT_SMS_CALLS,
                                               ct_sms_call_needs(image), figures->str});
    g_string_replace(text, "@CONSOLE@", image->is_game_gear ? "Game Gear" : "Master System", 1);
    return text;
}

GArray *ct_sms_make_folder(const ct_sms_image *image, const ct_costs *costs) {
    GArray *folder = ct_folder_new();
    if (image->options.dialect == CT_SDAS) {
        ct_folder_add(folder, "cartune.s", ct_sms_source(image, image->options.segments));
        ct_folder_add(folder, "cartune.h", c_header(image));
    } else {
        ct_sms_translate(folder, image);
    }
    ct_folder_add(folder, "cartune.inc", assembly_header(image));
    ct_folder_add(folder, "README.md", readme(image, costs));
    return folder;
}
