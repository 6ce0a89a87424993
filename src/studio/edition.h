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
} ct_studio_build;

// A draft has one song and the effects, packed in a hurry. Returns NULL after an error.
ct_studio_build *ct_studio_build_make(ct_source *source, int only_song, ct_diags *diags);
void ct_studio_build_unref(ct_studio_build *edition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_studio_build, ct_studio_build_unref)

static inline bool ct_studio_build_is_draft(const ct_studio_build *edition) {
    return edition->only_song != CT_NO_SONG;
}
