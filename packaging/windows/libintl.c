#include "libintl.h"

char *gettext(const char *text) {
    return (char *)text;
}

char *ngettext(const char *one, const char *many, unsigned long count) {
    return (char *)(count == 1 ? one : many);
}

char *textdomain(const char *domain) {
    return (char *)(domain ? domain : "messages");
}

char *bindtextdomain(const char *domain, const char *folder) {
    (void)domain;
    return (char *)folder;
}
