// Keeps the results of slow work in the user's cache folder, each under a key that covers all that it was
// made from. The cache only ever saves time: whatever goes wrong with it counts as a miss. Any thread may use
// it.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

// Until this is called, nothing is fetched or stored. `program` is the path of cartune itself, whose stamp
// goes into every key.
void ct_cache_open(const char *program);
bool ct_cache_is_open(void);

// A text that changes whenever the file does, or "" if there is no such file. The caller frees it.
char *ct_file_stamp(const char *path);

// ---- Keys ----

typedef GChecksum ct_key;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_key, g_checksum_free)

// `kind` tells one use of the cache from the others.
ct_key *ct_key_new(const char *kind);
void ct_key_add(ct_key *key, const void *bytes, size_t size);
G_GNUC_PRINTF(2, 3) void ct_key_add_text(ct_key *key, const char *format, ...);

// ---- Entries. Nothing can be added to a key after either of these. ----

// Returns NULL for a miss.
GBytes *ct_cache_fetch(ct_key *key);
void ct_cache_store(ct_key *key, const void *bytes, size_t size);

// ---- The parts of an entry, which only the program that stored them reads ----

void ct_put_block(GByteArray *out, const void *bytes, size_t size);
ct_reader ct_take_block(ct_reader *in);
// The text may be NULL.
void ct_put_text(GByteArray *out, const char *text);
// Points into the entry.
const char *ct_take_text(ct_reader *in);
// The messages from number `first` on, so that a hit can repeat them.
void ct_put_messages(GByteArray *out, const ct_diags *diags, guint first);
void ct_take_messages(ct_reader *in, ct_diags *diags);

static inline ct_reader ct_reader_of(GBytes *bytes) {
    return (ct_reader){g_bytes_get_data(bytes, NULL), .size = g_bytes_get_size(bytes)};
}
