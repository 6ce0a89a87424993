// Looks up the files that are built into the program. They are one GLib resource, which cmake/embed.cmake
// compiles, and which is registered on first use.
#include "base/embedded.h"

// glib-compile-resources writes these.
void ct_embedded_register_resource(void);
GResource *ct_embedded_get_resource(void);

static GResource *resource(void) {
    static gsize is_registered;
    if (g_once_init_enter(&is_registered)) {
        ct_embedded_register_resource();
        g_once_init_leave(&is_registered, 1);
    }
    return ct_embedded_get_resource();
}

GBytes *ct_embedded_bytes(const char *path) {
    return g_resource_lookup_data(resource(), path, 0, NULL);
}

char **ct_embedded_names(const char *path, GError **error) {
    return g_resource_enumerate_children(resource(), path, 0, error);
}

const char *ct_driver_text(const char *path) {
    g_autofree char *whole_path = g_strconcat("/drivers/", path, NULL);
    g_autoptr(GBytes) bytes = ct_embedded_bytes(whole_path);
    return bytes ? g_bytes_get_data(bytes, NULL) : NULL;
}
