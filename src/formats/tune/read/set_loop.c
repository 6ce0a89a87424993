// Gives an imported track the loop that the project asks for, in place of its own.
#include "formats/tune/read/chip.h"

#include "chips/apu/apu.h"
#include "chips/dac/dac.h"
#include "chips/sn76489/psg.h"
#include "formats/tracks.h"
#include "song/loop.h"

#include <math.h>

static void end_song(const tn_chip *chip, ct_song *song) {
    ct_timeline *timeline = &song->timeline;
    ct_position last = ct_timeline_position(timeline, ct_timeline_frames(timeline) - 1);
    timeline->loops = false;
    if (chip->append_ending)
        chip->append_ending(song, last);
    else
        ct_timeline_append(timeline, (ct_cell[TN_TIMELINE_VOICES]){{0}}, last);
}

// A recording is cut into stretches, which are exact to the sample.
static bool cut_recording(const tn_stage *stage, ct_song *song, const tn_source *source) {
    g_autoptr(GPtrArray) songs = g_ptr_array_new(), effects = g_ptr_array_new();
    g_ptr_array_add(songs, song);
    ct_soundtrack alone = {.songs = songs, .effects = effects, .clips = stage->soundtrack->clips};
    bool loops = !source->options.plays_once;
    tn_pattern body = {.source = *source, .by_time = loops, .imported = &alone};
    body.first = source->loop_from;
    body.last = source->loop_to;
    tn_pattern intro = body;
    intro.first = 0;
    intro.last = source->loop_from;
    if (!stage->chip->cut_stretch(stage->score, &body))
        return false;
    tn_performer performer = {stage, .section = tn_section_new(song->timeline.voices)};
    ct_timeline *cut = &performer.section->timeline;
    if (intro.last > 0)
        stage->chip->play_stretch(&performer, &intro);
    cut->loops = true;
    cut->loop_start = ct_timeline_frames(cut);
    stage->chip->play_stretch(&performer, &body);
    ct_timeline old = song->timeline;
    song->timeline = *cut;
    *cut = old;
    tn_section_free(performer.section);
    if (!loops)
        end_song(stage->chip, song);
    return true;
}

// Returns a copy of the frames from `from` on, mended as a stretch that follows `state` would be.
static tn_section *play_again(const tn_stage *stage, tn_state *state, int from) {
    const ct_timeline *timeline = &stage->song->timeline;
    tn_performer performer = {stage, state, .section = tn_section_new(timeline->voices)};
    for (int voice = 0; from && voice < stage->chip->voices; voice++)
        performer.before[voice] = *ct_timeline_cell(timeline, from - 1, voice);
    for (int frame = from; frame < ct_timeline_frames(timeline); frame++)
        ct_timeline_append(&performer.section->timeline, ct_timeline_cell(timeline, frame, 0),
                           ct_timeline_position(timeline, frame));
    stage->chip->end_section(&performer, 0);
    return performer.section;
}

static bool loops_a_sample(const ct_song *song) {
    for (int frame = 0; ct_first_chip(song) == &ct_apu_chip && frame < ct_timeline_frames(&song->timeline);
         frame++)
        if (ct_timeline_cell(&song->timeline, frame, CT_DPCM)->unit & CT_DPCM_LOOPS)
            return true;
    return false;
}

// The jump may land within a note that the hardware shapes, which cannot be joined halfway. The first pass
// keeps that note, so the loop then starts in the second, where the two agree again.
static void mend_jump(const tn_stage *stage, ct_song *song) {
    ct_timeline *timeline = &song->timeline;
    int from = timeline->loop_start, to = ct_timeline_frames(timeline);
    tn_state state = {0};
    tn_section_free(play_again(stage, &state, 0));
    stage->score->loops_samples |= state.entered = loops_a_sample(song);
    tn_section *second = play_again(stage, &state, from);
    size_t frame_bytes = timeline->voices * sizeof(ct_cell);
    int differing = to - from;
    while (differing && memcmp(ct_timeline_cell(&second->timeline, differing - 1, 0),
                               ct_timeline_cell(timeline, from + differing - 1, 0), frame_bytes) == 0)
        differing--;
    ct_song_extend(song, to + differing);
    if (differing)
        memcpy(ct_timeline_cell(timeline, to, 0), ct_timeline_cell(&second->timeline, 0, 0),
               differing * frame_bytes);
    tn_section_free(second);
}

// A track that ends before the loop does is followed by silence.
static bool cut_frames(const tn_stage *stage, ct_song *song, const tn_source *source) {
    ct_timeline *timeline = &song->timeline;
    int from = (int)lround(source->loop_from * ct_song_exact_hz(song)),
        to = (int)lround(source->loop_to * ct_song_exact_hz(song));
    if (from == to)
        return tn_fail_at(&stage->score->in, source->place, "the loop is shorter than a tick; lengthen it");
    if (!timeline->loops && from >= ct_timeline_frames(timeline) - 1)
        return tn_fail_at(&stage->score->in, source->place,
                          "the loop starts past the %.2f seconds of \"%s\"; choose a time within them",
                          (ct_timeline_frames(timeline) - 1.0) / song->rate_hz, song->name);
    ct_song_extend(song, to);
    ct_song_truncate(song, to);
    timeline->loops = true;
    timeline->loop_start = from;
    if (stage->chip->end_section)
        mend_jump(stage, song);
    ct_import_shrink(timeline);
    return true;
}

bool tn_set_loop(tn_score *score, ct_soundtrack *soundtrack, ct_song *song, const tn_source *source) {
    tn_stage stage = {score, ct_first_chip(song)->score_reader, &score->timing, soundtrack, song};
    bool ends = source->options.plays_once;
    if (song->flow)
        return tn_fail_at(&score->in, source->place,
                          "\"%s\" branches, so it has no one loop; drop loop=", song->name);
    if (ends && !song->timeline.loops)
        return true;
    if (ct_psg_of(song))
        ct_psg_settings_of(song)->full_frames = ct_psg_settings_of(song)->loop_mark =
            0; // they were the file's own
    if (ct_first_chip(song)->plays_clips) {
        const ct_clip *first = ct_clip_at(soundtrack, song, 0);
        if (!ends || (first && g_str_equal(first->path, song->file)))
            return cut_recording(&stage, song, source);
    }
    if (ends)
        end_song(stage.chip, song);
    return ends || cut_frames(&stage, song, source);
}
