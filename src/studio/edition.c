#include "studio/edition.h"

static void clear_edition(void *pointer) {
    ct_studio_build *edition = pointer;
    g_clear_pointer(&edition->surveys, g_array_unref);
    edition->source->target->clear(&edition->build);
    g_ptr_array_unref(edition->soundtrack.songs);
    ct_source_unref(edition->source);
}

void ct_studio_build_unref(ct_studio_build *edition) {
    g_atomic_rc_box_release_full(edition, clear_edition);
}

static ct_build_options draft_options(const ct_source *source) {
    return ct_options_for(&source->options, source->target->quickest_goal);
}

ct_studio_build *ct_studio_build_make(ct_source *source, int only_song, ct_diags *diags) {
    g_autoptr(ct_studio_build) edition = g_atomic_rc_box_new0(ct_studio_build);
    *edition = (ct_studio_build){g_atomic_rc_box_acquire(source), source->soundtrack, .only_song = only_song};
    edition->soundtrack.songs = g_ptr_array_new();
    for (int song = 0; song < (int)source->soundtrack.songs->len; song++)
        if (only_song == CT_NO_SONG || song == only_song)
            g_ptr_array_add(edition->soundtrack.songs, ct_soundtrack_song(&source->soundtrack, song));
    ct_build_options options = ct_studio_build_is_draft(edition) ? draft_options(source) : source->options;
    if (!source->target->build(&edition->build, &edition->soundtrack, &options, diags))
        return NULL;
    if (!ct_studio_build_is_draft(edition))
        edition->surveys = ct_survey_songs(source->target, &edition->build, &edition->soundtrack);
    return g_steal_pointer(&edition);
}
