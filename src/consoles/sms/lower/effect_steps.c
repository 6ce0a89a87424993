// Lists an effect's frames in the order in which they are stored, and marks those that a 50 Hz console leaves
// out.
//
// At 50 Hz an effect that was made for 60 has to lose one frame in about six. From each such stretch the
// frame that is most like a neighbour is chosen, so that no short note is lost.
#include "consoles/sms/lower/effects.h"

#include <math.h>

// How much it matters to lose a frame that differs from its neighbour in each of these. One step of level
// is 1.
enum { PITCH_LOSS = 8, NOTE_LOSS = 100, RESTART_LOSS = 200 };

// A loop is stored several times over until its length at 50 Hz is right to within this share.
static const double LOOP_ERROR = 0.01;

static double left_out_share(void) {
    return 1 - ct_psg_frame_seconds(CT_NTSC) / ct_psg_frame_seconds(CT_PAL);
}

static int count_passes(int frames) {
    for (int passes = 1;; passes++) {
        double left_out = passes * frames * left_out_share();
        if (frames == 1 || fabs(round(left_out) - left_out) <= LOOP_ERROR * passes * frames)
            return passes;
    }
}

static int difference(const ct_cell *lost, const ct_cell *kept) {
    int loss = lost[CT_PSG_NOISE].flags & CT_RESTART ? RESTART_LOSS : 0;
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        if (!lost[voice].level != !kept[voice].level)
            loss += NOTE_LOSS;
        else if (lost[voice].pitch != kept[voice].pitch || lost[voice].unit != kept[voice].unit)
            loss += PITCH_LOSS;
        loss += ABS(lost[voice].level - kept[voice].level);
    }
    return loss;
}

// The driver needs a record straight after the one that it leaves out.
static bool can_leave_out(const ct_sms_effect_steps *s, int step) {
    bool can = step > 0 && step + 1 < (int)s->steps->len && !ct_sms_step_at(s, step - 1)->is_left_out;
    for (int tone = 0; tone < s->tone_count; tone++)
        can &= step + 1 != s->tones[tone].end;
    return can;
}

// Of equal losses, the one nearest the middle keeps the time best.
static void leave_one_out(const ct_sms_effect_steps *s, const ct_timeline *timeline, int from, int to) {
    int best = -1, least = G_MAXINT;
    for (int step = from; step < to; step++) {
        if (!can_leave_out(s, step))
            continue;
        const ct_cell *before = ct_timeline_cell(timeline, ct_sms_step_at(s, step - 1)->frame, 0);
        const ct_cell *cells = ct_timeline_cell(timeline, ct_sms_step_at(s, step)->frame, 0);
        const ct_cell *after = ct_timeline_cell(timeline, ct_sms_step_at(s, step + 1)->frame, 0);
        int loss = MIN(difference(cells, before), difference(cells, after));
        int price = loss * 2 * (to - from) + ABS(2 * step + 1 - from - to);
        if (price < least) {
            best = step;
            least = price;
        }
    }
    if (best >= 0)
        ct_sms_step_at(s, best)->is_left_out = true;
}

static void leave_out(const ct_sms_effect_steps *s, const ct_timeline *timeline, int from, int to) {
    int64_t count = lround((to - from) * left_out_share());
    for (int64_t number = 0; number < count; number++)
        leave_one_out(s, timeline, from + (int)(number * (to - from) / count),
                      from + (int)((number + 1) * (to - from) / count));
}

static void list_tones(ct_sms_effect_steps *s, const ct_song *effect) {
    const ct_timeline *timeline = &effect->timeline;
    int voices[CT_PSG_TONES];
    s->tone_count = ct_psg_effect_tones(effect, voices);
    for (int number = 0; number < s->tone_count; number++) {
        ct_sms_effect_tone *tone = &s->tones[number];
        *tone = (ct_sms_effect_tone){voices[number], number == s->tone_count - 1,
                                     .held = ct_psg_effect_extent(timeline, voices[number])};
        tone->end = tone->held.to;
        if (tone->has_noise)
            tone->end = MAX(tone->end, ct_psg_effect_extent(timeline, CT_PSG_NOISE).to);
        tone->loops = timeline->loops && tone->end > timeline->loop_start;
        if (tone->loops)
            tone->end = (int)s->steps->len;
    }
}

void ct_sms_effect_steps_init(ct_sms_effect_steps *s, const ct_song *effect, bool keeps_silence,
                              bool leaves_out) {
    const ct_timeline *timeline = &effect->timeline;
    *s = (ct_sms_effect_steps){.steps = g_array_new(false, false, sizeof(ct_sms_step))};
    int count = ct_timeline_frames(timeline) - 1;
    if (timeline->loops) {
        int loop_frames = ct_timeline_loop_frames(timeline);
        s->loop_step = timeline->loop_start;
        count = s->loop_step + loop_frames * (leaves_out ? count_passes(loop_frames) : 1);
    } else if (keeps_silence) {
        count = MAX(MAX(count, ct_psg_settings_of(effect)->full_frames), 1);
        s->loop_step = MIN(ct_psg_settings_of(effect)->loop_mark, count - 1);
    }
    for (int step = 0; step < count; step++)
        g_array_append_vals(s->steps, &(ct_sms_step){.frame = ct_timeline_frame_at(timeline, step)}, 1);
    list_tones(s, effect);
    if (leaves_out) {
        leave_out(s, timeline, 0, s->loop_step);
        leave_out(s, timeline, s->loop_step, count);
    }
}

void ct_sms_effect_steps_clear(void *steps) {
    g_array_unref(((ct_sms_effect_steps *)steps)->steps);
}
