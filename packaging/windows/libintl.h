// GLib and libsoup need gettext's functions, and cartune's messages are all in English. These translate nothing.
#pragma once

#define LC_MESSAGES 1729 // Windows has no such category, and setlocale() refuses this one

__attribute__((format_arg(1))) char *gettext(const char *text);
__attribute__((format_arg(1), format_arg(2))) char *ngettext(const char *one, const char *many, unsigned long count);
char *textdomain(const char *domain);
char *bindtextdomain(const char *domain, const char *folder);

#define bind_textdomain_codeset bindtextdomain
#define dgettext(domain, text) ((void)(domain), gettext(text))
#define dcgettext(domain, text, category) ((void)(category), dgettext(domain, text))
#define dngettext(domain, one, many, count) ((void)(domain), ngettext(one, many, count))
