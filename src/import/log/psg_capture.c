#include "import/log/psg_capture.h"

#include "import/log/hints.h"
#include "model/loop.h"

void ct_psg_capture_init(ct_psg_capture *c, ct_song *song) {
    *c = (ct_psg_capture){song, ct_psg_silent_registers(), .stereo = 0xFF};
    ct_psg_tune_equally(song);
}

bool ct_psg_capture_write(ct_psg_capture *c, uint8_t value) {
    bool changes = ct_psg_take_byte(&c->registers, value);
    c->noise_written |= c->registers.latched == CT_PSG_NOISE_REGISTER;
    return changes;
}

void ct_psg_capture_end_frame(ct_psg_capture *c) {
    ct_timeline *timeline = &c->song->timeline;
    ct_cell cells[CT_PSG_VOICES] = {[CT_PSG_STEREO] = {.level = (uint8_t)~c->stereo}};
    for (size_t voice = 0; voice < CT_PSG_CHANNELS; voice++)
        if (c->registers.values[2 * voice + 1] != CT_PSG_SILENT)
            cells[voice] = (ct_cell){c->registers.values[2 * voice],
                                     CT_PSG_SILENT - c->registers.values[2 * voice + 1], .flags = CT_SOUNDS};
    ct_cell *noise = &cells[CT_PSG_NOISE];
    noise->unit = noise->pitch;
    noise->pitch = ct_psg_follows(noise) ? c->registers.values[CT_TONE2 << 1] : 0;
    noise->flags |= c->noise_written ? CT_RESTART : 0;
    int now = ct_timeline_frames(timeline);
    ct_psg_settle_restart(noise, now ? ct_timeline_cell(timeline, now - 1, CT_PSG_NOISE) : &(ct_cell){0});
    ct_timeline_append(timeline, cells, (ct_position){0});
    c->noise_written = false;
}

static int sounding_frames(const ct_timeline *timeline) {
    for (int frames = ct_timeline_frames(timeline); frames; frames--)
        for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
            if (ct_timeline_cell(timeline, frames - 1, voice)->flags)
                return frames;
    return 0;
}

void ct_psg_finish_frames(ct_song *song, bool loops) {
    ct_timeline *timeline = &song->timeline;
    int sounding = sounding_frames(timeline);
    timeline->loops = loops && sounding;
    if (!timeline->loops)
        ct_timeline_truncate(timeline, sounding);
    ct_guess_hints(song);
    if (!timeline->loops)
        ct_psg_append_ending(timeline, (ct_position){0});
}

void ct_psg_capture_finish(ct_psg_capture *c, int period) {
    ct_timeline *timeline = &c->song->timeline;
    int frames = ct_timeline_frames(timeline);
    if (sounding_frames(timeline) <= frames - period) {
        ct_psg_finish_frames(c->song, false);
        return;
    }
    memcpy(ct_timeline_cell(timeline, frames - 2 * period, 0), ct_timeline_cell(timeline, frames - period, 0),
           sizeof(ct_cell) * CT_PSG_VOICES * period);
    ct_guess_hints(c->song);
    ct_loop_recording(timeline, period);
}
