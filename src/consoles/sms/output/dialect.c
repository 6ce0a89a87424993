// Translates the driver for other assemblers than sdasz80. Each area of the assembled image is written out as
// lines of bytes. A word that depends on an address stays an expression, which the game's own assembler works
// out.
#include "consoles/sms/output/outputs.h"

enum { BYTES_A_LINE = 16 };

static const struct {
    const char *bytes, *words, *before_name, *before_value;
} SYNTAXES[CT_DIALECTS] = {[CT_SDAS] = {".db", ".dw", "", " = "},
                           [CT_WLA] = {".db", ".dw", ".define ", " "},
                           [CT_Z88DK] = {"defb", "defw", "defc ", " = "},
                           [CT_PASMO] = {"defb", "defw", "", " equ "}};

ct_definer ct_sms_definer(GString *out, ct_dialect dialect) {
    return (ct_definer){out, SYNTAXES[dialect].before_name, SYNTAXES[dialect].before_value};
}

// The name of the address that an area starts at. The game defines the one in capitals.
static char *base_name(const char *area) {
    g_autofree char *lower = g_ascii_strdown(area, -1);
    return g_str_equal(area, "_DATA") ? g_strdup("CT_RAM_AT") : g_strconcat("ct", lower, NULL);
}

char *ct_sms_dialect_file(const char *area) {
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

void ct_sms_translate(GArray *folder, const ct_sms_image *image) {
    for (int number = 0; number < (int)image->assembly.areas->len; number++) {
        const char *area = ct_assembly_area(&image->assembly, number)->name;
        g_autofree char *file = ct_sms_dialect_file(area);
        if (!g_str_equal(area, "_DATA"))
            ct_folder_add(folder, file, translate_area(image, number));
    }
}
