// Takes values out of a JSON document, and says which one is missing or out of range.
#include "formats/tiatracker/song.h"

void ct_json_enter(ct_json_reader *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_vsnprintf(in->where, sizeof in->where, format, args);
    va_end(args);
}

G_GNUC_PRINTF(2, 3) static void fail(ct_json_reader *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    if (!in->failed)
        ct_error(in->diags, "%s%s%s; mend it, or save the file again from %s", in->where,
                 *in->where ? ": " : "", cause, in->program);
    in->failed = true;
}

int ct_json_number(ct_json_reader *in, const json_t *value, const char *name, int low, int high) {
    double number = json_number_value(value);
    if (!json_is_number(value))
        fail(in, "\"%s\" %s; it takes %d to %d", name, value ? "is not a number" : "is missing", low, high);
    else if (number < low || number > high || number != (int)number)
        fail(in, "\"%s\" is %g, and takes the whole numbers %d to %d", name, number, low, high);
    return in->failed ? low : (int)number;
}

int ct_json_field(ct_json_reader *in, const json_t *object, const char *key, int low, int high) {
    return ct_json_number(in, json_object_get(object, key), key, low, high);
}

int ct_json_field_or(ct_json_reader *in, const json_t *object, const char *key, int low, int high,
                     int usual) {
    return json_object_get(object, key) ? ct_json_field(in, object, key, low, high) : usual;
}

const json_t *ct_json_list(ct_json_reader *in, const json_t *object, const char *key, int least, int most) {
    const json_t *list = json_object_get(object, key);
    size_t count = json_array_size(list);
    if (!json_is_array(list))
        fail(in, "the list \"%s\" is missing", key);
    else if (count < (size_t)least || count > (size_t)most)
        fail(in, "\"%s\" has %zu items, and takes %d to %d", key, count, least, most);
    return in->failed ? NULL : list;
}

const char *ct_json_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
