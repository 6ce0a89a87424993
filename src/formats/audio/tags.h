// What a sound file says about itself: its credits and its loop.
#pragma once

#include "base/diag.h"

#include <stdint.h>

typedef enum {
    CT_TAG_TITLE,
    CT_TAG_ARTIST,
    CT_TAG_COPYRIGHT,
    CT_TAG_LOOP_START,
    CT_TAG_LOOP_LENGTH,
    CT_TAG_LOOP_END, // the first frame after the loop
    CT_TAGS
} ct_tag;

typedef struct {
    char *values[CT_TAGS]; // NULL where the file has none
} ct_tags;

void ct_tags_clear(ct_tags *tags);
// The first value of a tag counts, and an empty one does not.
void ct_tags_set(ct_tags *tags, ct_tag tag, const char *value);
// Takes a Vorbis comment, which is NAME=VALUE. Other names than those above are ignored.
void ct_tags_add_comment(ct_tags *tags, const char *comment, size_t length);

// Finds the loop in a file of so many frames, at the rate that its tags count in. Returns false if there is
// none, with a warning if there are tags that cannot be followed.
bool ct_tags_find_loop(const ct_tags *tags, int64_t frames, int rate_hz, int64_t *from, int64_t *to,
                       ct_diags *diags);
