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

static const ct_cell *cells_at(const ct_sms_effect *effect, int step) {
    return ct_timeline_cell(&effect->song->timeline, ct_timeline_frame_at(&effect->song->timeline, step), 0);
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
static bool can_leave_out(const ct_sms_effect *effect, int step) {
    bool can = step > 0 && step + 1 < effect->step_count && !effect->is_left_out[step - 1];
    for (int tone = 0; tone < effect->tone_count; tone++)
        can &= step + 1 != effect->tones[tone].end;
    return can;
}

// Of equal losses, the one nearest the middle keeps the time best.
static void leave_one_out(const ct_sms_effect *effect, int from, int to) {
    int best = -1, least = G_MAXINT;
    for (int step = from; step < to; step++) {
        if (!can_leave_out(effect, step))
            continue;
        const ct_cell *cells = cells_at(effect, step);
        const ct_cell *before = cells_at(effect, step - 1), *after = cells_at(effect, step + 1);
        int loss = MIN(difference(cells, before), difference(cells, after));
        int price = loss * 2 * (to - from) + ABS(2 * step + 1 - from - to);
        if (price < least) {
            best = step;
            least = price;
        }
    }
    if (best >= 0)
        effect->is_left_out[best] = true;
}

static void leave_out(const ct_sms_effect *effect, int from, int to) {
    int64_t count = lround((to - from) * left_out_share());
    for (int64_t number = 0; number < count; number++)
        leave_one_out(effect, from + (int)(number * (to - from) / count),
                      from + (int)((number + 1) * (to - from) / count));
}

static void list_tones(ct_sms_effect *effect) {
    const ct_timeline *timeline = &effect->song->timeline;
    int voices[CT_PSG_TONES];
    effect->tone_count = ct_psg_effect_tones(effect->song, voices);
    for (int number = 0; number < effect->tone_count; number++) {
        ct_sms_effect_tone *tone = &effect->tones[number];
        *tone = (ct_sms_effect_tone){voices[number], number == effect->tone_count - 1,
                                     .held = ct_psg_effect_extent(timeline, voices[number])};
        tone->end = tone->held.to;
        if (tone->has_noise)
            tone->end = MAX(tone->end, ct_psg_effect_extent(timeline, CT_PSG_NOISE).to);
        tone->loops = timeline->loops && tone->end > timeline->loop_start;
        if (tone->loops)
            tone->end = effect->step_count;
    }
}

static ct_sms_effect_kind kind_of(const ct_song *effect) {
    ct_sms_effect_kind kind = CT_SMS_NOISE_EFFECT;
    for (int frame = 0; frame < ct_timeline_frames(&effect->timeline); frame++) {
        const ct_cell *cells = ct_timeline_cell(&effect->timeline, frame, 0);
        if (!cells[CT_TONE0].level && !cells[CT_TONE1].level && !cells[CT_TONE2].level)
            continue;
        if (ct_psg_follows(&cells[CT_PSG_NOISE]))
            return CT_SMS_CLOCKED_EFFECT;
        kind = CT_SMS_PLAIN_EFFECT;
    }
    return kind;
}

ct_sms_effect ct_sms_list_steps(const ct_song *song, bool keeps_silence, bool leaves_out) {
    const ct_timeline *timeline = &song->timeline;
    ct_sms_effect effect = {song, kind_of(song), .step_count = ct_timeline_frames(timeline) - 1};
    if (timeline->loops) {
        int loop_frames = ct_timeline_loop_frames(timeline);
        effect.loop_step = timeline->loop_start;
        effect.step_count = effect.loop_step + loop_frames * (leaves_out ? count_passes(loop_frames) : 1);
    } else if (keeps_silence) {
        effect.step_count = MAX(MAX(effect.step_count, ct_psg_settings_of(song)->full_frames), 1);
        effect.loop_step = MIN(ct_psg_settings_of(song)->loop_mark, effect.step_count - 1);
    }
    effect.is_left_out = g_new0(bool, effect.step_count);
    list_tones(&effect);
    if (leaves_out) {
        leave_out(&effect, 0, effect.loop_step);
        leave_out(&effect, effect.loop_step, effect.step_count);
    }
    return effect;
}

ct_sms_sound ct_sms_sound_at(const ct_sms_effect *effect, const ct_sms_effect_tone *tone, int step) {
    const ct_cell *cells = cells_at(effect, step);
    int frame = ct_timeline_frame_at(&effect->song->timeline, step), stereo = cells[CT_PSG_STEREO].level;
    return (ct_sms_sound){.holds = frame >= tone->held.from && frame < tone->held.to,
                          .tone = cells[tone->voice],
                          .noise = tone->has_noise ? cells[CT_PSG_NOISE] : (ct_cell){0},
                          .tone_sides = stereo >> tone->voice & CT_PSG_BOTH_SIDES,
                          .noise_sides = stereo >> CT_PSG_NOISE & CT_PSG_BOTH_SIDES};
}
