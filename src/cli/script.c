// Reads --intensity.
#include "cli/request.h"

static void clear_order(void *order) {
    g_free(((ct_timed_order *)order)->entry);
}

// script = order ("," order)*;  order = [seconds ":"] (level | entry)
bool cli_read_script(const cli_command *command, const char *script, GArray *orders) {
    g_array_set_clear_func(orders, clear_order);
    g_auto(GStrv) items = g_strsplit(script, ",", -1);
    double last = 0;
    for (char **item = items; *item; item++) {
        char *what = g_strstrip(*item), *colon = strchr(what, ':'), *end = colon;
        ct_timed_order order = {.seconds = colon ? g_ascii_strtod(what, &end) : 0};
        guint64 level = 0;
        what = colon ? colon + 1 : what;
        bool is_level = g_ascii_string_to_unsigned(what, 10, 0, CT_MAX_INTENSITY, &level, NULL);
        if (end != colon || !(order.seconds >= last && order.seconds <= CLI_MAX_SECONDS) ||
            (!is_level && (!*what || g_ascii_isdigit(*what))))
            return cli_misuse(command,
                              "--intensity takes levels from 0 to %d or entries, each after its second and "
                              "in order, as in 0,10:2,30.5:boss; \"%s\" is not one",
                              CT_MAX_INTENSITY, *item);
        order.intensity = (int)level;
        order.entry = is_level ? NULL : g_strdup(what);
        g_array_append_val(orders, order);
        last = order.seconds;
    }
    return true;
}
