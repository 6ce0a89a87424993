// Collects messages in the order in which they arise. Each keeps the name of the file that was current then.
#include "base/diag.h"

static void free_diag(void *pointer) {
    ct_diag *diag = pointer;
    g_free(diag->where);
    g_free(diag->text);
    g_free(diag);
}

void ct_diags_init(ct_diags *diags) {
    *diags = (ct_diags){.list = g_ptr_array_new_with_free_func(free_diag)};
}

void ct_diags_clear(ct_diags *diags) {
    g_clear_pointer(&diags->list, g_ptr_array_unref);
    g_clear_pointer(&diags->where, g_free);
}

void ct_diags_set_file(ct_diags *diags, const char *file) {
    g_free(diags->where);
    diags->where = g_strdup(file);
}

G_GNUC_PRINTF(4, 0)
static void add(ct_diags *diags, ct_place place, const char *warning, const char *format, va_list args) {
    ct_diag diag = {warning, g_strdup(diags->where), g_strdup_vprintf(format, args), place};
    g_ptr_array_add(diags->list, g_memdup2(&diag, sizeof diag));
}

bool ct_error(ct_diags *diags, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add(diags, (ct_place){0}, NULL, format, args);
    va_end(args);
    return false;
}

void ct_warn(ct_diags *diags, const char *name, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add(diags, (ct_place){0}, name, format, args);
    va_end(args);
}

void ct_warn_at(ct_diags *diags, ct_place place, const char *name, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add(diags, place, name, format, args);
    va_end(args);
}

void ct_diags_append(ct_diags *diags, const ct_diags *from) {
    for (guint i = 0; i < from->list->len; i++) {
        ct_diag *copy = g_memdup2(from->list->pdata[i], sizeof *copy);
        copy->where = g_strdup(copy->where);
        copy->text = g_strdup(copy->text);
        g_ptr_array_add(diags->list, copy);
    }
}
