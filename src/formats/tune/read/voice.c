#include "formats/tune/read/voice.h"

void tn_set(tn_voice *voice, tn_setting setting, int value) {
    voice->settings[setting] = value;
    if ((int)setting < TN_ENVELOPE_SETTINGS)
        voice->positions[setting] = 0;
}

void tn_start_note(tn_voice *voice, int note, int pitch) {
    memset(voice->positions, 0, sizeof voice->positions);
    memset(voice->own, 0, sizeof voice->own);
    voice->on = true;
    voice->resting = voice->slid = 0;
    voice->note = note;
    voice->pitch = pitch;
}

void tn_cut(tn_voice *voice) {
    tn_start_note(voice, 0, 0);
    voice->on = false;
}

int tn_step_envelope(tn_voice *voice, tn_setting setting, const GPtrArray *envelopes) {
    if (voice->settings[setting] < TN_ENVELOPES)
        return voice->settings[setting];
    const tn_envelope *envelope = envelopes->pdata[voice->settings[setting] - TN_ENVELOPES];
    int *position = &voice->positions[setting], value = g_array_index(envelope->values, int16_t, *position);
    *position = *position + 1 < (int)envelope->values->len ? *position + 1 : envelope->loop;
    return value;
}

// Periods fall as the pitch rises. A slide starts to move in the note's second tick.
int tn_step_bend(tn_voice *voice, int period, int top, const GPtrArray *envelopes) {
    period -=
        tn_step_envelope(voice, TN_BEND, envelopes) + voice->settings[TN_FINE] + voice->slid / TN_FRACTIONS;
    int limit = (top + 1) * TN_FRACTIONS;
    voice->slid = CLAMP(voice->slid + voice->settings[TN_SLIDE], -limit, limit);
    return CLAMP(period, 0, top);
}
