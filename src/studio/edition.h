// One build of a source, to be played.
#pragma once

#include "studio/source.h"
#include "studio/survey.h"

// Threads share one, so it never changes once it is made.
typedef struct {
    ct_source *source;
    ct_soundtrack soundtrack; // borrows the source's tracks
    int only_song;            // that a draft has; or CT_NO_SONG, for an edition that has them all
    ct_build build;
    GArray *surveys; // of ct_survey, by song; NULL in a draft
} ct_edition;

// A draft has one song and the effects, packed in a hurry. Returns NULL after an error.
ct_edition *ct_edition_make(ct_source *source, int only_song, ct_diags *diags);
void ct_edition_unref(ct_edition *edition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_edition, ct_edition_unref)

static inline bool ct_edition_is_draft(const ct_edition *edition) {
    return edition->only_song != CT_NO_SONG;
}
