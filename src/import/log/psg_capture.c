#include "import/log/psg_capture.h"

#include "import/log/hints.h"
#include "model/loop.h"

enum { NOISE_REGISTER = 2 * CT_PSG_NOISE, SILENT = 15 };

void ct_psg_capture_init(ct_psg_capture *c, ct_song *song) {
    *c = (ct_psg_capture){song, {0, SILENT, 0, SILENT, 0, SILENT, 0, SILENT}, .stereo = 0xFF};
    ct_psg_tune_equally(song);
}

bool ct_psg_capture_write(ct_psg_capture *c, uint8_t value) {
    c->latched = value & CT_PSG_LATCH ? value >> 4 & 7 : c->latched;
    int *reg = &c->registers[c->latched], before = *reg;
    if (c->latched == NOISE_REGISTER)
        *reg = value & (CT_PSG_WHITE | CT_PSG_RATE);
    else if (value & CT_PSG_LATCH || c->latched & 1)
        *reg = (*reg & ~15) | (value & 15);
    else
        *reg = (*reg & 15) | (value & 0x3F) << 4;
    c->noise_written |= c->latched == NOISE_REGISTER;
    return *reg != before;
}

void ct_psg_capture_end_frame(ct_psg_capture *c) {
    ct_timeline *timeline = &c->song->timeline;
    ct_cell cells[CT_PSG_VOICES] = {[CT_PSG_STEREO] = {.level = (uint8_t)~c->stereo}};
    for (size_t voice = 0; voice < CT_PSG_CHANNELS; voice++)
        if (c->registers[2 * voice + 1] != SILENT)
            cells[voice] =
                (ct_cell){c->registers[2 * voice], SILENT - c->registers[2 * voice + 1], .flags = CT_SOUNDS};
    ct_cell *noise = &cells[CT_PSG_NOISE];
    noise->unit = noise->pitch;
    noise->pitch = ct_psg_follows(noise) ? c->registers[CT_TONE2 << 1] : 0;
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

void ct_psg_capture_finish(ct_psg_capture *c, int period) {
    ct_timeline *timeline = &c->song->timeline;
    int frames = ct_timeline_frames(timeline), sounding = sounding_frames(timeline);
    if (sounding > frames - period) {
        memcpy(ct_timeline_cell(timeline, frames - 2 * period, 0),
               ct_timeline_cell(timeline, frames - period, 0), sizeof(ct_cell) * CT_PSG_VOICES * period);
        ct_guess_hints(c->song);
        ct_loop_recording(timeline, period);
    } else {
        ct_timeline_truncate(timeline, sounding);
        ct_guess_hints(c->song);
        ct_psg_append_ending(timeline, (ct_position){0});
    }
}
