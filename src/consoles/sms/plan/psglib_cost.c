// What PSGlib would take to play a song, so that a build which stands in for it need be no slower.
// PSGlib's time follows the bytes of its stream: one for each write that changes the chip, and one for each
// wait. The two constants are a straight line just under its means on the compressed songs of
// docs/sms-performance.md.
#include "consoles/sms/plan/aims.h"

#include "chips/sn76489/psg.h"

enum { FRAME_CYCLES = 70, BYTE_CYCLES = 255 };

// Counts the writes that take `chip` to the frame's sound.
static int count_writes(ct_cell *chip, const ct_cell *cells) {
    int writes = 0;
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        const ct_cell *now = &cells[voice];
        ct_cell *pitched = &chip[MIN(voice, CT_TONE2)];
        writes += now->level != chip[voice].level;
        chip[voice].level = now->level;
        if (!now->level)
            continue;
        writes += now->unit != chip[voice].unit || now->flags & CT_RESTART;
        chip[voice].unit = now->unit;
        if (voice < CT_PSG_TONES || ct_psg_follows(now)) {
            writes += (now->pitch != pitched->pitch) + (now->pitch >> 4 != pitched->pitch >> 4);
            pitched->pitch = now->pitch;
        }
    }
    return writes;
}

int ct_sms_psglib_mean_cycles(const ct_song *song) {
    ct_cell chip[CT_PSG_CHANNELS] = {0};
    int frames = ct_timeline_frames(&song->timeline);
    int64_t bytes = 0;
    for (int frame = 0; frame < frames; frame++) {
        int writes = count_writes(chip, ct_timeline_cell(&song->timeline, frame, 0));
        bytes += writes + (writes > 0);
    }
    return FRAME_CYCLES + (int)(BYTE_CYCLES * bytes / MAX(frames, 1));
}
