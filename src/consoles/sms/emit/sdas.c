// Runs sdasz80 in a temporary folder, and reads the object file that it makes. That is text, with a letter at
// the start of each line: A begins an area, S defines a symbol, T has bytes, and R says which words of those
// need an area's address added. Numbers are hexadecimal.
#include "consoles/sms/emit/sdas.h"

#include "base/tool.h"

enum { MAX_FIELDS = 64, AREA_BYTES_LIMIT = 1 << 20 };

typedef struct {
    ct_assembly *assembly;
    int address_bytes;
    int text[MAX_FIELDS], text_count; // of the last T line
} reader;

void ct_sdas_bytes(GString *source, const char *label, const uint8_t *bytes, size_t count) {
    ct_asm_bytes(source, label, ".db", "%d", bytes, count);
}

static int hex(const char *text) {
    return (int)g_ascii_strtoull(text, NULL, 16);
}

static int read_numbers(char **words, int numbers[MAX_FIELDS]) {
    int count = 0;
    for (; words[count] && count < MAX_FIELDS; count++)
        numbers[count] = hex(words[count]);
    return count;
}

// A name size N ...
static bool read_area(const reader *r, char **words) {
    if (g_strv_length(words) < 3 || hex(words[2]) > AREA_BYTES_LIMIT)
        return false;
    ct_area area = {g_strdup(words[0]), g_byte_array_new_take(g_malloc0(hex(words[2])), hex(words[2])),
                    g_array_new(false, false, sizeof(ct_fixup)), 0};
    g_array_append_val(r->assembly->areas, area);
    return true;
}

// S name DefN, after the area that it is in
static bool read_symbol(const reader *r, char **words) {
    if (g_strv_length(words) < 2 || !g_str_has_prefix(words[1], "Def"))
        return false;
    ct_fixup place = {hex(words[1] + strlen("Def")), (int)r->assembly->areas->len - 1};
    g_hash_table_insert(r->assembly->symbols, g_strdup(words[0]), g_memdup2(&place, sizeof place));
    return true;
}

// R 0 0 area:u16 (mode index area:u16)*, for the T line before it: T address bytes
static bool read_relocations(const reader *r, char **words) {
    int fields[MAX_FIELDS], count = read_numbers(words, fields), areas = (int)r->assembly->areas->len;
    if (count < 4 || r->text_count < r->address_bytes || (fields[2] | fields[3] << 8) >= areas)
        return false;
    ct_area *area = ct_assembly_area(r->assembly, fields[2] | fields[3] << 8);
    int start = (r->text[0] | r->text[1] << 8 | r->text[2] << 16) - r->address_bytes;
    for (int i = r->address_bytes; i < r->text_count; i++) {
        if (start + i >= (int)area->bytes->len)
            return false;
        area->bytes->data[start + i] = r->text[i];
    }
    for (int i = 4; i + 3 < count; i += 4) {
        ct_fixup fixup = {start + fields[i + 1], fields[i + 2] | fields[i + 3] << 8};
        if (fields[i] || fixup.area >= areas || fields[i + 1] + 2 > r->text_count)
            return false;
        g_array_append_val(area->fixups, fixup);
    }
    return true;
}

static bool read_line(reader *r, const char *line) {
    if (g_str_has_prefix(line, "XL")) {
        r->address_bytes = hex(line + 2);
        return r->address_bytes > 2;
    }
    g_auto(GStrv) words = g_strsplit(line + (*line ? 2 : 0), " ", -1);
    switch (*line) {
    case 'A': return read_area(r, words);
    case 'S': return read_symbol(r, words);
    case 'T': r->text_count = read_numbers(words, r->text); return r->text_count > 0;
    case 'R': return r->address_bytes && read_relocations(r, words);
    default: return true;
    }
}

static void clear_area(void *area) {
    g_free(((ct_area *)area)->name);
    g_byte_array_unref(((ct_area *)area)->bytes);
    g_array_unref(((ct_area *)area)->fixups);
}

bool ct_sdas_assemble(ct_assembly *assembly, const char *source, ct_diags *diags) {
    *assembly = (ct_assembly){g_array_new(false, false, sizeof(ct_area)),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_array_set_clear_func(assembly->areas, clear_area);
    g_auto(ct_work_folder) work = {0};
    if (!ct_work_folder_open(&work, diags) || !ct_work_folder_write(&work, "cartune.s", source, diags) ||
        !ct_work_folder_run(&work, (const char *[]){"sdasz80", "-ao", "cartune.rel", "cartune.s", NULL},
                            "sdcc", diags))
        return false;
    g_autoptr(GBytes) object = ct_work_folder_read(&work, "cartune.rel", diags);
    g_auto(GStrv) lines = object ? g_strsplit(g_bytes_get_data(object, NULL), "\n", -1) : NULL;
    reader r = {.assembly = assembly};
    for (char **line = lines; line && *line; line++)
        if (!read_line(&r, *line))
            return ct_error(diags, "cannot read what this version of sdasz80 makes (%s); use SDCC 4.2",
                            *line);
    return object;
}

void ct_assembly_clear(ct_assembly *assembly) {
    g_clear_pointer(&assembly->areas, g_array_unref);
    g_clear_pointer(&assembly->symbols, g_hash_table_unref);
}

int ct_assembly_area_bytes(const ct_assembly *assembly, const char *name) {
    for (int number = 0; number < (int)assembly->areas->len; number++)
        if (g_str_equal(ct_assembly_area(assembly, number)->name, name))
            return (int)ct_assembly_area(assembly, number)->bytes->len;
    return 0;
}

ct_fixup ct_assembly_place(const ct_assembly *assembly, const char *symbol) {
    const ct_fixup *place = g_hash_table_lookup(assembly->symbols, symbol);
    return place ? *place : (ct_fixup){0, -1};
}

int ct_assembly_address(const ct_assembly *assembly, const char *symbol) {
    ct_fixup place = ct_assembly_place(assembly, symbol);
    return place.offset + (place.area < 0 ? 0 : ct_assembly_area(assembly, place.area)->address);
}

void ct_assembly_link(const ct_assembly *assembly, const ct_area *area, uint8_t *out) {
    for (guint i = 0; i < area->bytes->len; i++)
        out[i] = area->bytes->data[i];
    for (guint i = 0; i < area->fixups->len; i++) {
        ct_fixup fixup = g_array_index(area->fixups, ct_fixup, i);
        int word = (out[fixup.offset] | out[fixup.offset + 1] << 8) +
                   ct_assembly_area(assembly, fixup.area)->address;
        out[fixup.offset] = word;
        out[fixup.offset + 1] = word >> 8;
    }
}
