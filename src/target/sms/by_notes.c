#include "target/sms/by_notes.h"

#include "pack/peaks.h"
#include "target/sms/lower.h"

// More than the player's code.
enum { CODE_ROOM = 1300, PART_BYTES = 2 + 2 * CT_SMS_LANES };

// How far down a lane's variables go (drivers/sms/constants.s).
enum { EVENT_LANE_BYTES = 6, LEVEL_LANE_BYTES = 10, TONE_LANE_BYTES = 13, BENT_LANE_BYTES = 19 };

static const int STACK_FRAMES[] = {[CT_BALANCED] = 8, [CT_FOR_SIZE] = 12, [CT_FOR_SPEED] = 6};

// The costs are those of drivers/sms/stream.s and lanes.s.
static const ct_format FORMAT = {
    .level_run_frames = 12,
    .pitch_wait_frames = 29,
    .offset_limit = 32,
    .arpeggio_limit = 32,
    .delta_limit = 32,
    .loop_bytes = 32,
    .plain_lanes = true,
    .class_bytes = {[CT_INTERVAL] = 24,
                    [CT_TIMED_LEVEL] = 1,
                    [CT_INSTRUMENT] = 2,
                    [CT_NEAR_CALL] = 10,
                    [CT_ANY_LEVEL] = 23,
                    [CT_ANY_PITCH] = 23,
                    [CT_ANY_DURATION] = 8},
    .class_cycles = {[CT_DURATION] = 130,
                     [CT_TIMED_LEVEL] = 240,
                     [CT_LEVEL] = 195,
                     [CT_INSTRUMENT] = 290,
                     [CT_PITCH] = 190,
                     [CT_NEAR_CALL] = 190,
                     [CT_FAR_CALL] = 210,
                     [CT_ANY_LEVEL] = 190,
                     [CT_ANY_PITCH] = 210,
                     [CT_ANY_DURATION] = 150},
    .walk_cycles = 132,
    .interval_bytes = 150,
    .guards_returns = true,
    .return_cycles = 170,
    .push_cycles = 160,
    .delay_cycles = 135,
    .start_cycles = 30,
};

static bool has_work(const ct_step *steps, int frames, int lane) {
    for (const ct_step *step = steps; step < steps + frames; step++)
        if (lane < CT_PSG_CHANNELS ? !(step->flags & CT_STEP_SILENT) : step->flags)
            return true;
    return false;
}

static ct_step *lower_lane(const ct_sms_volume *volume, ct_sms_span span, int lane) {
    ct_sms_notes *n = volume->own;
    if (lane == CT_SMS_STEREO_LANE)
        return volume->music->has_stereo ? ct_sms_lower_stereo(volume->music, span, n->stereos) : NULL;
    return lane == CT_SMS_CUE_LANE ? ct_sms_lower_cues(volume->music, span, n->cues)
                                   : ct_sms_lower_channel(volume->music, span, lane);
}

// A part that another may lead to has to silence every channel, and some channel has to end a song.
static void leave_out_idle_lanes(ct_sms_notes *n, ct_part *parts, const ct_sms_music *music, bool in_chains) {
    for (int lane = CT_SMS_LANES - 1, channels = 0; lane >= 0; lane--) {
        bool used = (in_chains && lane < CT_PSG_TONES + music->has_noise) || (!lane && !channels);
        for (const ct_part *part = parts; part < parts + n->score.part_count; part++)
            used |= part->steps[lane] && has_work(part->steps[lane], part->frames, lane);
        for (ct_part *part = parts; !used && part < parts + n->score.part_count; part++)
            part->steps[lane] = NULL;
        n->score.unused[lane] = !used;
        channels += used && lane < CT_PSG_CHANNELS;
    }
}

// Whether some part follows one of another volume, whose channels may still sound.
static bool has_foreign_joins(const ct_sms_volume *volume) {
    int frames[CT_MAX_DURATION + 1] = {0};
    for (guint part = 0; part < volume->spans->len; part++)
        frames[ct_sms_volume_span(volume, (int)part).track] +=
            ct_sms_volume_span(volume, (int)part).to - ct_sms_volume_span(volume, (int)part).from;
    for (int track = 0; track < (int)volume->music->soundtrack->songs->len; track++) {
        const ct_timeline *timeline = &ct_soundtrack_song(volume->music->soundtrack, track)->timeline;
        if (frames[track] && frames[track] < ct_timeline_frames(timeline) - !timeline->loops)
            return true;
    }
    return false;
}

static void make_score(const ct_sms_volume *volume, ct_sms_notes *n) {
    ct_part *parts = g_new(ct_part, volume->spans->len);
    g_ptr_array_add(n->owned, parts);
    n->score = (ct_score){CT_SMS_LANES,
                          CT_PSG_CHANNELS,
                          {CT_PITCHED, CT_PITCHED, CT_PITCHED, CT_UNPITCHED, CT_EVENTS, CT_EVENTS},
                          .parts = parts,
                          .part_count = (int)volume->spans->len};
    for (int part = 0; part < n->score.part_count; part++) {
        ct_sms_span span = ct_sms_volume_span(volume, part);
        parts[part] = (ct_part){span.to - span.from, ct_sms_span_loop(volume->music, span),
                                .starts_early = !span.whole};
        for (int lane = 0; lane < CT_SMS_LANES; lane++)
            g_ptr_array_add(n->owned, (void *)(parts[part].steps[lane] = lower_lane(volume, span, lane)));
    }
    leave_out_idle_lanes(n, parts, volume->music, has_foreign_joins(volume));
    for (int note = 0; note < CT_SCALE_NOTES; note++)
        n->score.scale[note] = MIN(
            ct_sms_span_song(volume->music, ct_sms_volume_span(volume, 0))->scale[note], CT_PSG_MAX_PERIOD);
}

// A level needs no countdown if it only changes where a note sets it.
static void survey_stream(ct_sms_lane *lane, const ct_stream *stream, const ct_step *steps) {
    for (int i = 0, frame = 0, duration = 0, level = 0; i < (int)stream->tokens->len; i++) {
        ct_token token = g_array_index(stream->tokens, ct_token, i);
        ct_token_kind kind = ct_token_kind_of(token);
        duration = kind == CT_DURATION ? ct_token_value(token) : duration;
        level = kind == CT_LEVEL ? ct_token_value(token) : level;
        lane->shortest = kind == CT_DURATION ? MIN(lane->shortest, duration) : lane->shortest;
        lane->keeps_level |= kind == CT_LEVEL && !level;
        lane->pitches |= kind == CT_PITCH;
        lane->rests |= kind == CT_REST;
        lane->relevels |= kind == CT_RELEVEL;
        lane->ends |= kind == CT_END;
        for (int age = 0; kind < CT_END && age < duration; age++, frame++)
            lane->levels |= (age || (!level && kind != CT_REST)) && frame &&
                            steps[frame].volume != steps[frame - 1].volume;
    }
}

static void survey(ct_sms_volume *volume) {
    ct_sms_notes *n = volume->own;
    const ct_program *program = &n->program;
    volume->waits = 0;
    for (int number = 0; number < CT_SMS_LANES; number++) {
        ct_sms_lane *lane = &n->lanes[number];
        *lane = (ct_sms_lane){!n->score.unused[number], .intervals = program->has_intervals[number],
                              .shortest = CT_MAX_DURATION, .wait = volume->waits};
        volume->depths[number] = 0;
        for (int part = 0, stream = number; lane->used && part < n->score.part_count;
             part++, stream += CT_SMS_LANES) {
            survey_stream(lane, &g_array_index(program->notes.streams, ct_stream, stream),
                          n->score.parts[part].steps[number]);
            volume->depths[number] =
                MAX(volume->depths[number], g_array_index(program->phrases.depths, int, stream));
        }
        lane->ends &= !lane->wait; // the first is enough
        lane->intervals &= lane->used;
        volume->waits += lane->used + lane->levels + lane->pitches;
        volume->lane_bytes[number] =
            number < CT_PSG_TONES
                ? (lane->pitches ? BENT_LANE_BYTES
                                 : TONE_LANE_BYTES * (lane->used || volume->music->has_mixer))
                : lane->used * (number == CT_PSG_NOISE ? LEVEL_LANE_BYTES : EVENT_LANE_BYTES);
    }
}

static int other_bytes(const ct_sms_notes *n) {
    return CODE_ROOM + n->score.part_count * PART_BYTES + (int)(n->stereos->len + n->cues->len);
}

static bool pack(ct_sms_volume *volume, int room) {
    ct_sms_notes *n = volume->own = g_new(ct_sms_notes, 1);
    *n = (ct_sms_notes){
        .owned = g_ptr_array_new_with_free_func(g_free), g_byte_array_new(), g_byte_array_new()};
    make_score(volume, n);
    ct_goal goal = volume->music->goal;
    n->options =
        (ct_pack_options){&FORMAT, goal, STACK_FRAMES[goal], room - other_bytes(n), volume->music->progress};
    bool fits = ct_pack(&n->program, &n->score, &n->options);
    volume->bytes = n->program.bytes + other_bytes(n);
    if (fits)
        survey(volume);
    return fits;
}

static bool flatten_peaks(ct_sms_volume *volume, int *const *cycles, int budget) {
    ct_sms_notes *n = volume->own;
    g_autofree const int **measured = g_new(const int *, volume->spans->len);
    for (int part = 0; part < (int)volume->spans->len; part++)
        measured[part] =
            cycles[ct_sms_volume_span(volume, part).track] + ct_sms_volume_span(volume, part).from;
    bool changed = ct_flatten_peaks(&n->program, &n->score, &n->options, measured, budget);
    survey(volume);
    return changed;
}

static void clear(ct_sms_volume *volume) {
    ct_sms_notes *n = volume->own;
    ct_program_clear(&n->program);
    g_ptr_array_unref(n->owned);
    g_byte_array_unref(n->stereos);
    g_byte_array_unref(n->cues);
    g_free(n);
}

const ct_sms_player ct_sms_by_notes = {(const char *const[]){"lanes", "stream", "envelopes", NULL},
                                       pack,
                                       flatten_peaks,
                                       ct_sms_write_notes_constants,
                                       ct_sms_write_notes_data,
                                       clear};
