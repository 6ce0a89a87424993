// Writes the waves and patches that notes use, as definitions with names.
#include "formats/tune/write/chip_writer.h"

// Appends the fields that differ from the usual ones, with a line for each group. Returns false, having
// appended nothing, if the patch has bits that no field holds.
static bool append_fields(GString *out, const tune_setting *setting, const uint8_t *bytes) {
    uint8_t rebuilt[CT_MAX_PATCH_BYTES];
    tune_usual_patch(setting, rebuilt);
    size_t start = out->len;
    for (const tune_field_group *group = setting->groups; group->fields; group++) {
        if (group->name)
            g_string_append_printf(out, "\n  %s", group->name);
        for (const tune_field *field = group->fields; field->name; field++) {
            int value = bytes[group->offset + field->byte] >> field->shift & ((1 << field->bits) - 1);
            if (value != field->usual)
                g_string_append_printf(out, " %s=%d", field->name, value);
            tune_set_field(rebuilt + group->offset, field, value);
        }
    }
    bool is_whole = memcmp(rebuilt, bytes, setting->high) == 0;
    if (!is_whole)
        g_string_truncate(out, start);
    return is_whole;
}

static void append_samples(GString *out, const uint8_t *bytes, size_t size) {
    int values[CT_MAX_PATCH_BYTES];
    for (size_t i = 0; i < size; i++)
        values[i] = bytes[i];
    tune_append_runs(out, values, (int)size);
}

static void append_hex(GString *out, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(out, "%02X", bytes[i]);
}

void tune_describe_patch(GString *out, const tune_setting *setting, GBytes *patch, tune_catalogue *patches) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(patch, &size);
    g_string_append_printf(out, " %s=", setting->name);
    if (!setting->groups && !setting->top_sample) {
        append_hex(out, bytes, size);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (setting->top_sample)
        append_samples(text, bytes, size);
    else if (!append_fields(text, setting, bytes))
        append_hex(g_string_append_c(text, ' '), bytes, size);
    g_autofree char *key = g_strconcat(setting->name, text->str, NULL);
    char *name = g_hash_table_lookup(patches->names, key);
    if (!name) {
        name = g_strdup_printf("%s%u", setting->name, g_hash_table_size(patches->names) + 1);
        g_hash_table_insert(patches->names, g_steal_pointer(&key), name);
        g_string_append_printf(patches->definitions, "%s %s%s\n", setting->groups ? "patch" : "wave", name,
                               text->str);
    }
    g_string_append(out, name);
}
