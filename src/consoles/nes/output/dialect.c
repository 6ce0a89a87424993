// Translates the driver for other assemblers than ca65. The one source is assembled but not linked, and the
// object file is written out as lines of bytes. A byte that depends on an address stays an expression, which
// the game's own assembler works out.
#include "consoles/nes/output/outputs.h"

#include "base/embedded.h"
#include "build/folder.h"

#include "consoles/nes/output/object.h"

enum { LINE_COLUMNS = 72, NESASM_BANK_BYTES = 0x2000, NESASM_MACRO_BYTES = 8 };

// What differs between the assemblers. All of them take decimal numbers and short lines.
typedef struct {
    const char *bytes, *after_label;
    const char *low, *high, *open, *close; // `low` and `high` take a byte of a value, and open a bracket
    int longest_name;
    int line_bytes; // the most that `bytes` takes, or 0 for any number
} syntax;

static const syntax SYNTAXES[] = {
    [CT_CA65] = {.longest_name = CT_LONGEST_NAME},
    [CT_ASM6] = {".db", ":", "<(", ">(", "(", ")", .longest_name = CT_LONGEST_NAME},
    [CT_NESASM] = {".db", ":", "LOW(", "HIGH(", "(", ")", .longest_name = CT_LONGEST_NESASM_NAME},
    [CT_XA] = {".byt", "", "<(", ">(", "(", ")", .longest_name = CT_LONGEST_NAME},
    [CT_DASM] = {"dc.b", "", "<[", ">[", "[", "]", .longest_name = CT_LONGEST_NAME},
    [CT_SDAS] = {".db", ":", "<(", ">(", "(", ")", .longest_name = CT_LONGEST_NAME}};

int ct_nes_dialect_longest_name(ct_dialect dialect) {
    return SYNTAXES[dialect].longest_name;
}

char *ct_nes_dialect_file(const char *segment) {
    g_autofree char *lower = g_ascii_strdown(segment, -1);
    if (g_str_equal(segment, "CODE") || g_str_equal(segment, "RODATA"))
        return g_strdup("cartune.s");
    bool is_ram = g_str_equal(segment, "ZEROPAGE") || g_str_equal(segment, "BSS");
    return is_ram ? NULL : g_strdup_printf("cartune_%s.s", lower);
}

// The name of the address that a section starts at. The game defines those in capitals. Samples have a
// constant and not a label, as not every assembler can divide a label.
static char *base_name(const ct_object *object, int base) {
    if (base <= CT_IMPORTED_BASE)
        return g_strdup(g_array_index(object->imports, const char *, CT_IMPORTED_BASE - base));
    const char *segment = g_array_index(object->sections, ct_section, base).name;
    g_autofree char *lower = g_ascii_strdown(segment, -1);
    if (g_str_has_prefix(segment, "SAMPLES"))
        return g_strdup("CT_SAMPLES_AT");
    if (g_str_equal(segment, "ZEROPAGE"))
        return g_strdup("CT_ZERO_PAGE_AT");
    return g_str_equal(segment, "BSS") ? g_strdup("CT_RAM_AT") : g_strconcat("ct_", lower, NULL);
}

static void append_term(GString *out, const syntax *s, const ct_object *object, ct_term term) {
    if (term.base == CT_NO_BASE) {
        int byte = (term.part == CT_HIGH_BYTE ? term.value >> 8 : term.value) & 0xFF;
        g_string_append_printf(out, "%d", term.part == CT_WHOLE ? term.value : byte);
        return;
    }
    g_autofree char *base = base_name(object, term.base);
    if (term.part == CT_WHOLE)
        g_string_append_printf(out, "%s%+d", base, term.value);
    else if (term.part == CT_IN_64S)
        g_string_append_printf(out, "%s%s%s%+d%s/64%s", s->low, s->open, base, term.value, s->close,
                               s->close);
    else
        g_string_append_printf(out, "%s%s%+d%s", term.part == CT_LOW_BYTE ? s->low : s->high, base,
                               term.value, s->close);
}

static void append_label(GString *out, const syntax *s, const ct_object *object, int number) {
    g_autofree char *label = base_name(object, number);
    if (g_ascii_islower(*label))
        g_string_append_printf(out, "%s%s\n", label, s->after_label);
}

static void append_bytes(GString *out, const syntax *s, const ct_object *object, int number) {
    const GArray *bytes = g_array_index(object->sections, ct_section, number).bytes;
    for (guint i = 0; i < bytes->len;) {
        size_t line = out->len;
        guint end = s->line_bytes ? MIN(bytes->len, i + s->line_bytes) : bytes->len;
        g_string_append_printf(out, "    %s ", s->bytes);
        for (guint first = i; i < end && out->len - line < LINE_COLUMNS; i++)
            append_term(g_string_append(out, i > first ? "," : ""), s, object,
                        g_array_index(bytes, ct_term, i));
        g_string_append_c(out, '\n');
    }
}

static void append_calls(GString *out, const syntax *s, const ct_object *object) {
    for (guint i = 0; i < object->exports->len; i++) {
        const ct_export *export = &g_array_index(object->exports, ct_export, i);
        if (*export->name == '_')
            continue; // the same call's name for C
        g_string_append_printf(out, "%s = ", export->name);
        append_term(out, s, object, export->value);
        g_string_append_c(out, '\n');
    }
}

static bool is_in_file(const ct_object *object, int number, const char *name) {
    g_autofree char *file = ct_nes_dialect_file(g_array_index(object->sections, ct_section, number).name);
    return g_strcmp0(file, name) == 0;
}

static guint file_bytes(const ct_object *object, const char *name) {
    guint bytes = 0;
    for (int number = 0; number < (int)object->sections->len; number++)
        if (is_in_file(object, number, name))
            bytes += g_array_index(object->sections, ct_section, number).bytes->len;
    return bytes;
}

// NESASM stops at the end of each of its banks. This labels the start of a larger file, and defines macros
// that store bytes across banks. Returns the name of the one that stands for .db.
static char *append_bank_macros(GString *out, const ct_section *first) {
    g_autofree char *lower = g_ascii_strdown(first->name, -1);
    g_autofree char *label = g_strconcat("ct_", lower, NULL);
    g_string_append(out, ct_driver_text("nes/setup-nesasm-macros.s.txt"));
    g_string_replace(out, "@NAME@", label, 0);
    return g_strconcat(label, "_db", NULL);
}

// Writes the file that starts with section `first`.
static GString *write_file(const char *name, ct_dialect dialect, const ct_object *object, int first) {
    GString *out = g_string_new(CT_DIALECT_NOTICE);
    syntax s = SYNTAXES[dialect];
    g_autofree char *macro = NULL;
    if (dialect == CT_NESASM && file_bytes(object, name) > NESASM_BANK_BYTES) {
        macro = append_bank_macros(out, &g_array_index(object->sections, ct_section, first));
        s.bytes = macro;
        s.line_bytes = NESASM_MACRO_BYTES;
        s.after_label = " = *"; // a label at the very end of a bank would get the address of its start
    } else {
        append_label(out, &s, object, first);
    }
    append_bytes(out, &s, object, first);
    for (int number = first + 1; number < (int)object->sections->len; number++) {
        if (is_in_file(object, number, name)) {
            append_label(out, &s, object, number);
            append_bytes(out, &s, object, number);
        }
    }
    if (!first)
        append_calls(out, &s, object);
    return out;
}

bool ct_nes_translate(GArray *files, const char *source, ct_dialect dialect, ct_diags *diags) {
    g_autoptr(GBytes) assembled = ct_cc65_assemble(source, diags);
    g_auto(ct_object) object = {0};
    if (!assembled || !ct_object_read(&object, assembled, diags))
        return false;
    for (int number = 0; number < (int)object.sections->len; number++) {
        const ct_section *section = &g_array_index(object.sections, ct_section, number);
        g_autofree char *name = ct_nes_dialect_file(section->name);
        // CODE is ca65's first section, and takes RODATA along.
        if (name && section->bytes->len && !g_str_equal(section->name, "RODATA"))
            ct_folder_add(files, name, write_file(name, dialect, &object, number));
    }
    return true;
}
