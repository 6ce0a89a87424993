#include "model/soundtrack.h"

#include <math.h>

// A rate within this share of a whole number is that number, as the 60.1 Hz of a video frame is 60.
static const double WHOLE_RATE_SHARE = 0.002;

static void free_song(void *pointer) {
    ct_song *song = pointer;
    g_free(song->name);
    g_free(song->file);
    g_ptr_array_unref(song->features);
    ct_timeline_clear(&song->timeline);
    g_array_unref(song->cues);
    g_clear_pointer(&song->flow, ct_flow_free);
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
    ct_set_text(&song->name, name);
    song->priority = -1;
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

void ct_set_text(char **field, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(clean, g_unichar_iscntrl(character) ? ' ' : character);
    }
    g_free(*field);
    *field = g_strstrip(g_string_free(clean, false));
}

void ct_soundtrack_adopt(ct_soundtrack *soundtrack, ct_region region, int rate_hz, ct_credits credits) {
    if (soundtrack->rate_hz)
        return;
    soundtrack->region = region;
    soundtrack->rate_hz = rate_hz;
    ct_set_text(&soundtrack->title, credits.title ? credits.title : "");
    ct_set_text(&soundtrack->author, credits.author ? credits.author : "");
    ct_set_text(&soundtrack->copyright, credits.copyright ? credits.copyright : "");
}

void ct_song_set_rate(ct_song *song, double rate_hz) {
    song->rate_hz = (int)lround(rate_hz);
    song->tick_us = fabs(song->rate_hz / rate_hz - 1) > WHOLE_RATE_SHARE ? (int)lround(1e6 / rate_hz) : 0;
}

char *ct_song_place(const ct_song *song, int frame) {
    bool recorded = frame < ct_timeline_frames(&song->timeline);
    ct_position at = recorded ? ct_timeline_position(&song->timeline, frame) : (ct_position){0};
    int hundredths = (int)(100.0 * frame / ct_song_exact_hz(song));
    if (at.line)
        return g_strdup_printf("line %d", at.line);
    if (song->from_tracker)
        return g_strdup_printf("frame %02X, row %02X", at.order, at.row);
    return g_strdup_printf("%d:%02d.%02d", hundredths / 6000, hundredths / 100 % 60, hundredths % 100);
}

char *ct_song_describe_frame(const ct_song *song, int frame) {
    g_autofree char *place = ct_song_place(song, frame);
    return g_strdup_printf("%s \"%s\", %s", ct_song_kind(song), song->name, place);
}

void ct_warn_once(ct_diags *diags, bool *warned, const ct_song *song, ct_loss loss) {
    if (*warned)
        return;
    *warned = true;
    g_autofree char *where = ct_song_describe_frame(song, loss.frame);
    ct_warn(diags, loss.warning, "%s, %s, and wherever else: %s", where, loss.voice, loss.text);
}

int ct_voices_used(const ct_song *song, int voices) {
    int used = 0;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        for (int voice = 0; voice < MIN(voices, song->timeline.voices); voice++)
            used |= (ct_timeline_cell(&song->timeline, frame, voice)->flags != 0) << voice;
    return used;
}

ct_note_text ct_note_name(int note) {
    return (ct_note_text){{"CCDDEFFGGAAB"[note % 12], "-#-#--#-#-#-"[note % 12], (char)('0' + note / 12), 0}};
}

void ct_soundtrack_move(ct_soundtrack *soundtrack, GPtrArray *list, ct_soundtrack *from, int track,
                        int sample_voice) {
    int songs = (int)from->songs->len;
    ct_song *song = track < songs ? g_ptr_array_steal_index(from->songs, track)
                                  : g_ptr_array_steal_index(from->effects, track - songs);
    for (int frame = 0; sample_voice >= 0 && frame < ct_timeline_frames(&song->timeline); frame++) {
        ct_cell *event = ct_timeline_cell(&song->timeline, frame, sample_voice);
        GBytes *sample = event->flags & CT_RESTART ? from->samples->pdata[event->pitch] : NULL;
        if (sample)
            event->pitch = ct_soundtrack_add_sample(soundtrack, g_bytes_get_data(sample, NULL),
                                                    g_bytes_get_size(sample));
    }
    song->is_effect = list == soundtrack->effects;
    g_ptr_array_add(list, song);
}
