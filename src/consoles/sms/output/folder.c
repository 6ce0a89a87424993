// Writes the folder for a game: the driver with its data as source, its headers, and a README.

#include "base/embedded.h"
#include "consoles/sms/output/z88dk.h"
#include "consoles/sms/run/console.h"

// ---- Other assemblers ----
//
// Translates the driver for other assemblers than sdasz80. Each area of the assembled image is written out as
// lines of bytes. A word that depends on an address stays an expression, which the game's own assembler works
// out.

enum { BYTES_A_LINE = 16 };

static const struct {
    const char *bytes, *words, *before_name, *before_value;
} SYNTAXES[CT_DIALECTS] = {[CT_SDAS] = {".db", ".dw", "", " = "},
                           [CT_WLA] = {".db", ".dw", ".define ", " "},
                           [CT_Z88DK] = {"defb", "defw", "defc ", " = "},
                           [CT_PASMO] = {"defb", "defw", "", " equ "}};

// The name of the address that an area starts at. The game defines the one in capitals.
static char *base_name(const char *area) {
    g_autofree char *lower = g_ascii_strdown(area, -1);
    return g_str_equal(area, "_DATA") ? g_strdup("CT_RAM_AT") : g_strconcat("ct", lower, NULL);
}

// The file that holds an area.
static char *dialect_file(const char *area) {
    g_autofree char *lower = g_ascii_strdown(area, -1);
    return g_strconcat("cartune", g_str_equal(area, "_CODE") ? "" : lower, ".s", NULL);
}

// By their offsets, the calls' labels as lines of source.
static GHashTable *list_labels(const ct_sms_image *image, int area) {
    GHashTable *labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const ct_call *call = CT_SMS_CALLS; call->name; call++) {
        ct_fixup place = ct_assembly_place(&image->assembly, call->name);
        const char *others = g_hash_table_lookup(labels, GINT_TO_POINTER(place.offset));
        if (place.area == area && ct_has_call(call, ct_sms_call_needs(image)))
            g_hash_table_insert(labels, GINT_TO_POINTER(place.offset),
                                g_strconcat(others ? others : "", "\n", call->name, ":", NULL));
    }
    return labels;
}

static GString *translate_area(const ct_sms_image *image, int number) {
    const ct_area *area = ct_assembly_area(&image->assembly, number);
    const uint8_t *bytes = area->bytes->data;
    g_autoptr(GHashTable) labels = list_labels(image, number);
    g_autofree char *own_name = base_name(area->name);
    GString *out = g_string_new(CT_DIALECT_NOTICE);
    g_string_append_printf(out, "%s:", own_name);
    int next = 0, in_line = 0; // the next fixup, and the bytes on this line
    for (int at = 0; at < (int)area->bytes->len; at++) {
        const char *label = g_hash_table_lookup(labels, GINT_TO_POINTER(at));
        const ct_fixup *fixup =
            next < (int)area->fixups->len ? &g_array_index(area->fixups, ct_fixup, next) : NULL;
        g_string_append(out, label ? label : "");
        if (label || in_line == BYTES_A_LINE)
            in_line = 0;
        if (fixup && fixup->offset == at) {
            g_autofree char *base = base_name(ct_assembly_area(&image->assembly, fixup->area)->name);
            g_string_append_printf(out, "\n    %s %s%+d", SYNTAXES[image->options.dialect].words, base,
                                   (int16_t)(bytes[at] | bytes[at + 1] << 8));
            at++;
            next++;
            in_line = 0;
        } else if (in_line++) {
            g_string_append_printf(out, ",%d", bytes[at]);
        } else {
            g_string_append_printf(out, "\n    %s %d", SYNTAXES[image->options.dialect].bytes, bytes[at]);
        }
    }
    return g_string_append_c(out, '\n');
}

// ---- Headers and README ----

// Counted from the songs' first.
static int lowest_bank(const ct_sms_image *image) {
    return ct_sms_has_effect_bank(image) ? CT_SMS_EFFECT_BANK : 0;
}

static int count_banks(const ct_sms_image *image) {
    return (image->bank_bytes ? (int)image->banks->len : 0) - lowest_bank(image);
}

static GString *constants(const ct_sms_image *image, ct_definer d) {
    static const char *const channels[] = {"CT_TONE_0", "CT_TONE_1", "CT_TONE_2", "CT_NOISE"};
    for (int voice = 0; image->options.extras & CT_WITH_MUTE && voice < CT_PSG_CHANNELS; voice++)
        ct_define(d, channels[voice], 1 << voice);
    if (image->options.extras & CT_WITH_TEMPO)
        ct_define(d, "CT_TEMPO_NORMAL", CT_TEMPO_NORMAL);
    ct_define(d, "CT_RAM_BYTES", image->cartridge.ram_bytes);
    if (count_banks(image)) {
        ct_define(d, "CT_FIRST_BANK", image->first_bank + lowest_bank(image));
        ct_define(d, "CT_SOUND_BANKS", count_banks(image));
    }
    ct_define(d, "CT_SONGS", image->song_count);
    ct_define(d, "CT_EFFECTS", image->effect_count);
    if (image->effect_count != UINT8_MAX + 1) // so many would leave no number for this
        ct_define(d, "CT_EVERY_EFFECT", ct_sms_has_wide_effects(image) ? UINT16_MAX : UINT8_MAX);
    ct_define(d, "CT_USUAL_PRIORITY", CT_SMS_USUAL_PRIORITY);
    ct_define(d, "CT_DROPPED", CT_SMS_DROPPED);
    ct_define_tracks(d, image->soundtrack, CT_LONGEST_NAME);
    return d.out;
}

static GString *c_header(const ct_sms_image *image) {
    g_autoptr(GString) definitions = constants(image, (ct_definer){g_string_new(NULL), "#define ", " "});
    g_autoptr(GString) calls = image->options.dialect == CT_Z88DK
                                   ? ct_sms_z88dk_declarations(image)
                                   : ct_declare_calls(CT_SMS_CALLS, ct_sms_call_needs(image));
    g_auto(GStrv) assets = ct_sms_psglib_assets(image);
    g_string_append(calls, *assets ? ct_driver_text("sms/psglib.h.txt") : "");
    for (char **name = assets; *name; name++)
        g_string_append_printf(calls, "extern const unsigned char %s[];\n#define %s_bank 0\n", *name, *name);
    return ct_fill_template("cartune.h.txt", "@CONSTANTS@", definitions->str, "@CALLS@", calls->str, NULL);
}

static GString *assembly_header(const ct_sms_image *image) {
    ct_dialect dialect = image->options.dialect;
    ct_definer definer = {g_string_new(NULL), SYNTAXES[dialect].before_name, SYNTAXES[dialect].before_value};
    g_autoptr(GString) text = constants(image, definer);
    if (dialect == CT_SDAS)
        ct_list_calls(text, CT_SMS_CALLS, ct_sms_call_needs(image), "        .globl %s\n");
    return ct_fill_template("dialect.inc.txt", "@CONSTANTS@", text->str, NULL);
}

// A row of the README's table. Other assemblers than sdasz80 have a file for ROM, and a constant for
// variables.
static void append_place(GString *out, const ct_sms_image *image, ct_segment_kind kind, int bank, int bytes) {
    static const char *const contents[CT_SEGMENT_KINDS] = {
        "Code", "Data", [CT_RAM_SEGMENT] = "Variables", [CT_BANK_SEGMENT] = "A bank, at $8000"};
    g_autofree char *area = ct_sms_area(image, image->options.segments, kind, bank);
    g_autofree char *file = kind == CT_RAM_SEGMENT ? g_strdup("CT_RAM_AT") : dialect_file(area);
    g_string_append_printf(out, "| `%s` | %s | %d |\n", image->options.dialect == CT_SDAS ? area : file,
                           contents[kind], bytes);
}

static GString *places(const ct_sms_image *image) {
    GString *out = g_string_new(NULL);
    int code = ct_assembly_place(&image->assembly, "ct_data").offset;
    append_place(out, image, CT_CODE_SEGMENT, 0, code);
    append_place(out, image, CT_DATA_SEGMENT, 0, ct_assembly_area_bytes(&image->assembly, "_CODE") - code);
    append_place(out, image, CT_RAM_SEGMENT, 0, image->cartridge.ram_bytes);
    for (int number = 0; number < count_banks(image); number++) {
        int bank = lowest_bank(image) + number;
        g_autofree char *area = ct_sms_area(image, NULL, CT_BANK_SEGMENT, bank);
        append_place(out, image, CT_BANK_SEGMENT, bank, ct_assembly_area_bytes(&image->assembly, area));
    }
    return out;
}

// Repeats a pattern for each bank, with %d for its number, and %s for that as z88dk's sections have it.
static GString *for_each_bank(const ct_sms_image *image, const char *pattern) {
    GString *out = g_string_new(NULL);
    for (int number = 0; number < count_banks(image); number++) {
        int bank = image->first_bank + lowest_bank(image) + number;
        g_autofree char *hexadecimal = g_strdup_printf("%02X", bank);
        ct_append_pattern(out, pattern, hexadecimal, bank);
    }
    return out;
}

// How the dialect's own tools put the banks in their places.
static GString *bank_steps(const ct_sms_image *image) {
    static const char pasmo[] = "    if BANK = %d\n    org 8000h\n    include \"cartune_bank%d.s\"\n"
                                "    else\n    ct_bank%d equ 8000h\n    endif\n";
    static const char *const patterns[CT_DIALECTS] = {
        [CT_SDAS] = "",
        [CT_WLA] = "    .bank %d slot 2\n    .org 0\n    .include \"cartune_bank%d.s\"\n",
        [CT_Z88DK] = "    SECTION BANK_%s\n    org $8000\n    INCLUDE \"cartune_bank%d.s\"\n",
        [CT_PASMO] = pasmo};
    g_autoptr(GString) lines = for_each_bank(image, patterns[image->options.dialect]);
    g_autofree char *path = g_strdup_printf("sms/banks-%s.md.txt", CT_DIALECT_KEYS[image->options.dialect]);
    return ct_fill_template(path, "@BANK_LINES@", lines->str, NULL);
}

// As in setup-NAME.md.txt.
static const char *setup_name(ct_dialect dialect) {
    return dialect == CT_SDAS || dialect == CT_Z88DK ? CT_DIALECT_KEYS[dialect] : "dialect";
}

static GString *readme(const ct_sms_image *image, const ct_costs *costs) {
    g_autoptr(GString) where = places(image), steps = bank_steps(image), figures = g_string_new(NULL);
    g_string_append_printf(
        figures,
        "The sound is for %s. `ct_update` takes at most **%d T-states**, whatever the game does, and a\n"
        "call takes up to %d bytes of stack. Played alone, on %s:\n\n",
        costs->all_regions ? "either region" : ct_region_name(image->soundtrack->region),
        ct_worst_cycles(costs), costs->stack_bytes, ct_region_name(image->soundtrack->region));
    ct_tabulate_costs(figures, image->soundtrack, costs, CT_LONGEST_NAME);
    GString *text =
        ct_fill_readme((ct_readme){"sms", setup_name(image->options.dialect), .has_banks = count_banks(image),
                                   where->str, CT_SMS_CALLS, ct_sms_call_needs(image), figures->str});
    g_string_replace(text, "@CONSOLE@", image->is_game_gear ? "Game Gear" : "Master System", 1);
    g_string_replace(text, "@BANK_STEPS@", steps->str, 1);
    return text;
}

GArray *ct_sms_make_folder(const ct_sms_image *image, const ct_costs *costs) {
    GArray *folder = ct_folder_new();
    if (image->options.dialect == CT_SDAS) {
        ct_folder_add(folder, "cartune.s", ct_sms_source(image, image->options.segments));
        ct_folder_add(folder, "cartune.h", c_header(image));
    }
    for (int number = 0; image->options.dialect != CT_SDAS && number < (int)image->assembly.areas->len;
         number++) {
        const char *area = ct_assembly_area(&image->assembly, number)->name;
        g_autofree char *file = dialect_file(area);
        if (!g_str_equal(area, "_DATA"))
            ct_folder_add(folder, file, translate_area(image, number));
    }
    if (image->options.dialect == CT_Z88DK) {
        g_autoptr(GString) banks =
            for_each_bank(image, "\n    SECTION BANK_%s\n    INCLUDE \"cartune_bank%d.s\"\n");
        ct_folder_add(folder, "cartune.asm", ct_sms_z88dk_module(image, banks->str));
        ct_folder_add(folder, "cartune.h", c_header(image));
    }
    ct_folder_add(folder, "cartune.inc", assembly_header(image));
    ct_folder_add(folder, "README.md", readme(image, costs));
    return folder;
}
