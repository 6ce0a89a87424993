// Makes a draft: the build that is heard between a save and the whole build. It has the effects and one song,
// or only an excerpt of that song. It is packed the quickest way and is not verified, but it runs on the
// console's own driver like any other.
#include "studio/build.h"

#include "formats/audio/recording.h"

#include <math.h>

// ---- An excerpt of a recording ----

// The level at which a stream is encoded goes by its file's peak. Each clip of the excerpt claims the highest
// in the project, so that it is as loud as it will be in the whole build.
static float highest_peak(const ct_soundtrack *soundtrack) {
    float peak = 0;
    for (guint i = 0; i < soundtrack->clips->len; i++)
        peak = fmaxf(peak, ((const ct_clip *)soundtrack->clips->pdata[i])->peak);
    return peak;
}

// Appends what is left of the clip that plays in `frame`, up to `most_frames` of it. Returns false if there
// is none, or if it is encoded already and so cannot be cut.
static bool append_clip(ct_soundtrack *draft, const ct_soundtrack *from, const ct_song *song, int frame,
                        int most_frames) {
    const ct_timeline *timeline = &song->timeline;
    int start = frame, end = frame + 1;
    while (start > 0 && ct_timeline_cell(timeline, start, 0)->flags == CT_SOUNDS)
        start--;
    while (end < MIN(frame + most_frames, ct_timeline_frames(timeline)) &&
           ct_timeline_cell(timeline, end, 0)->flags == CT_SOUNDS)
        end++;
    const ct_clip *whole = ct_clip_at(from, song, start);
    if (!whole || whole->is_dpcm)
        return false;
    ct_clip part = *whole;
    part.from_seconds += (double)(frame - start) / song->rate_hz;
    part.to_seconds = fmin(part.to_seconds, part.from_seconds + (double)(end - frame) / song->rate_hz);
    part.loop_from = part.loop_to = 0;
    part.peak = highest_peak(from);
    ct_append_clip(&ct_soundtrack_song(draft, 0)->timeline, ct_soundtrack_add_clip(draft, &part), end - frame,
                   (ct_position){0});
    return true;
}

static bool add_excerpt_of_clips(ct_soundtrack *draft, const ct_soundtrack *from, const ct_song *song,
                                 ct_excerpt excerpt) {
    ct_song *copy = ct_song_copy(song);
    g_ptr_array_add(draft->songs, copy);
    ct_timeline *timeline = &copy->timeline;
    ct_timeline_truncate(timeline, 0);
    g_array_set_size(copy->cues, 0);
    timeline->loops = false;
    timeline->loop_start = 0;
    for (int done = 0; done < excerpt.frames; done = ct_timeline_frames(timeline))
        if (!append_clip(draft, from, song, ct_timeline_frame_at(&song->timeline, excerpt.from + done),
                         excerpt.frames - done))
            return false;
    ct_timeline_append(timeline, &(ct_cell){0}, (ct_position){0});
    return true;
}

// ---- An excerpt of a song for chips ----
// A note that is sounding where an excerpt begins must be started anew or dropped, by each chip's own rules.
// The reader of scores knows those, so the excerpt is made as a score that plays a stretch of the song. The
// file that this score imports does not exist; a hook answers for it.

typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_song *song;
} original;

static GBytes *load_empty_score(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *path,
                                G_GNUC_UNUSED char **problem) {
    static const char text[] = "tune 1\n";
    return g_bytes_new_static(text, strlen(text));
}

static bool read_original(void *context, const ct_file_format *format, const ct_input *input) {
    const original *from = context;
    if (!input->options->chain)
        return ct_read_as(format, input);
    ct_soundtrack_adopt(input->soundtrack, from->song->region, from->song->rate_hz, (ct_credits){0});
    ct_soundtrack_add_copy(input->soundtrack, from->soundtrack, from->song);
    return true;
}

static bool add_excerpt_of_notes(ct_soundtrack *draft, const ct_soundtrack *from, const ct_song *song,
                                 ct_excerpt excerpt, ct_diags *diags) {
    char start[G_ASCII_DTOSTR_BUF_SIZE], end[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(start, sizeof start, "%.6f", excerpt.from / ct_song_exact_hz(song));
    g_ascii_formatd(end, sizeof end, "%.6f", (excerpt.from + excerpt.frames) / ct_song_exact_hz(song));
    char *text = g_strdup_printf("tune 1\npattern part \"song.tune\" time=%s-%s\nsong Excerpt\nplay part\n",
                                 start, end);
    g_autoptr(GBytes) score = g_bytes_new_take(text, strlen(text));
    ct_import_options options = {.host.load = load_empty_score,
                                 .hook = {read_original, &(original){from, song}}};
    return ct_import(draft, "excerpt.tune", score, &options, diags);
}

// ---- The draft ----

static bool add_song(ct_studio_build *draft, ct_diags *diags) {
    const ct_soundtrack *from = &draft->source->soundtrack;
    const ct_song *song = ct_soundtrack_song(from, draft->only_song);
    if (!draft->excerpt.frames) {
        ct_soundtrack_add_copy(&draft->soundtrack, from, song);
        return true;
    }
    if (ct_first_chip(song)->plays_clips)
        return add_excerpt_of_clips(&draft->soundtrack, from, song, draft->excerpt);
    return add_excerpt_of_notes(&draft->soundtrack, from, song, draft->excerpt, diags);
}

static ct_studio_build *try_draft(ct_source *source, int song, ct_excerpt excerpt) {
    g_autoptr(ct_studio_build) draft = ct_studio_build_new(source);
    draft->only_song = song;
    draft->excerpt = excerpt;
    ct_soundtrack_init_like(&draft->soundtrack, &source->soundtrack);
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    if (!add_song(draft, &ignored))
        return NULL;
    for (guint i = 0; i < source->soundtrack.effects->len; i++)
        ct_soundtrack_add_copy(&draft->soundtrack, &source->soundtrack, source->soundtrack.effects->pdata[i]);
    ct_build_options options = ct_draft_options(&source->options, source->target->quickest_goal);
    bool is_built = (!excerpt.frames || source->target->fit(&draft->soundtrack, &options, &ignored)) &&
                    source->target->build(&draft->build, &draft->soundtrack, &options, &ignored);
    return is_built ? g_steal_pointer(&draft) : NULL;
}

// The frames of a song that ends, without the one in which it falls silent; or G_MAXINT.
static int sounding_frames(const ct_song *song) {
    return song->timeline.loops ? G_MAXINT : ct_timeline_frames(&song->timeline) - 1;
}

ct_studio_build *ct_make_draft(ct_source *source, int song, ct_excerpt wanted) {
    const ct_song *whole = ct_soundtrack_song(&source->soundtrack, song);
    ct_excerpt excerpt = {CLAMP(wanted.from, 0, ct_timeline_frames(&whole->timeline) - 1), wanted.frames};
    excerpt.frames = MIN(excerpt.frames, sounding_frames(whole) - excerpt.from);
    bool is_cut = !whole->flow && excerpt.frames > 0 && ct_timeline_frames(&whole->timeline) > wanted.frames;
    ct_studio_build *draft = is_cut ? try_draft(source, song, excerpt) : NULL;
    return draft ? draft : try_draft(source, song, (ct_excerpt){0});
}

// ---- Its frames and the song's ----

int ct_frame_in_build(const ct_studio_build *built, int song, int frame) {
    if (built->only_song != CT_NO_SONG && built->only_song != song)
        return -1;
    if (!built->excerpt.frames)
        return frame;
    const ct_timeline *timeline = &ct_soundtrack_song(&built->source->soundtrack, song)->timeline;
    int offset = frame - built->excerpt.from;
    if (offset < 0 && timeline->loops && frame >= timeline->loop_start)
        offset += ct_timeline_loop_frames(timeline);
    return offset >= 0 && (offset < built->excerpt.frames || ct_build_has_ending(built)) ? offset : -1;
}

int ct_frame_in_song(const ct_studio_build *built, int frame) {
    if (!built->excerpt.frames)
        return frame;
    const ct_song *song = ct_soundtrack_song(&built->source->soundtrack, built->only_song);
    return ct_timeline_frame_at(&song->timeline, built->excerpt.from + frame);
}

bool ct_build_has_ending(const ct_studio_build *built) {
    return !built->excerpt.frames ||
           built->excerpt.from + built->excerpt.frames ==
               sounding_frames(ct_soundtrack_song(&built->source->soundtrack, built->only_song));
}
