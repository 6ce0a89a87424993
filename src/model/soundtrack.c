#include "model/soundtrack.h"

static void free_song(void *pointer) {
    ct_song *song = pointer;
    g_free(song->name);
    g_free(song->file);
    g_ptr_array_unref(song->features);
    ct_timeline_clear(&song->timeline);
    g_array_unref(song->cues);
    g_free(song);
}

void ct_soundtrack_init(ct_soundtrack *soundtrack) {
    *soundtrack = (ct_soundtrack){.songs = g_ptr_array_new_with_free_func(free_song),
                                  .effects = g_ptr_array_new_with_free_func(free_song),
                                  .samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                                  .sample_numbers = g_hash_table_new(g_bytes_hash, g_bytes_equal)};
}

void ct_soundtrack_clear(ct_soundtrack *soundtrack) {
    g_clear_pointer(&soundtrack->title, g_free);
    g_clear_pointer(&soundtrack->author, g_free);
    g_clear_pointer(&soundtrack->copyright, g_free);
    g_clear_pointer(&soundtrack->songs, g_ptr_array_unref);
    g_clear_pointer(&soundtrack->effects, g_ptr_array_unref);
    g_clear_pointer(&soundtrack->sample_numbers, g_hash_table_unref);
    g_clear_pointer(&soundtrack->samples, g_ptr_array_unref);
}

ct_song *ct_soundtrack_add(ct_soundtrack *soundtrack, GPtrArray *list, const char *name, const char *file,
                           int voices) {
    ct_song *song = g_new0(ct_song, 1);
    song->name = g_strdup(name);
    song->file = g_strdup(file);
    song->features = g_ptr_array_new_with_free_func(g_free);
    ct_timeline_init(&song->timeline, voices);
    song->is_effect = list == soundtrack->effects;
    song->cues = g_array_new(false, false, sizeof(ct_cue));
    g_ptr_array_add(list, song);
    return song;
}

int ct_soundtrack_add_sample(ct_soundtrack *soundtrack, const uint8_t *bytes, size_t size) {
    g_autoptr(GBytes) sample = g_bytes_new(bytes, size);
    void *number = NULL;
    if (g_hash_table_lookup_extended(soundtrack->sample_numbers, sample, NULL, &number))
        return GPOINTER_TO_INT(number);
    g_hash_table_insert(soundtrack->sample_numbers, sample, GINT_TO_POINTER(soundtrack->samples->len));
    g_ptr_array_add(soundtrack->samples, g_bytes_ref(sample));
    return (int)soundtrack->samples->len - 1;
}

char *ct_song_describe_frame(const ct_song *song, int frame) {
    ct_position at = g_array_index(song->timeline.positions, ct_position, frame);
    return g_strdup_printf("%s \"%s\", frame %02X, row %02X", ct_song_kind(song), song->name, at.order,
                           at.row);
}
