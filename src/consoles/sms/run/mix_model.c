// Each of the three tone channels has a slot for an effect. A frame is made from the music, at its volume and
// without its muted channels. Each slot's tone then replaces the music's, and the strongest slot that wants
// the noise gets that. An effect's priority weakens by one in each frame.
#include "consoles/sms/run/mix_model.h"

enum { WEAKEST = 255 };

// A 50 Hz frame lasts so many 256ths of one at 60 Hz.
enum { LONG_FRAME = 309 };

static void take_order(ct_sms_model *m, int number) {
    const ct_song *song = m->image->song_count ? ct_soundtrack_song(m->image->soundtrack, number) : NULL;
    m->order = ct_sms_order_channels(song, m->image->effects.has_clocks);
}

void ct_sms_model_init(ct_sms_model *m, const ct_sms_image *image, ct_region region) {
    *m = (ct_sms_model){image,
                        region == CT_PAL && image->soundtrack->region == CT_NTSC,
                        ct_sms_routine(image, "AGES_LAZILY"),
                        .song = CT_NO_TRACK,
                        .tempo = CT_TEMPO_NORMAL,
                        .fade = {CT_PSG_LOUDEST, .goal = CT_PSG_LOUDEST},
                        .effect_volume = CT_PSG_LOUDEST};
    ct_sms_model_stop_effect(m, CT_NO_EFFECT);
    take_order(m, 0);
}

void ct_sms_model_clear(ct_sms_model *m) {
    g_clear_pointer(&m->path, g_array_unref);
}

void ct_sms_model_play(ct_sms_model *m, int song, int ticks) {
    if (song >= m->image->song_count)
        return;
    g_clear_pointer(&m->path, g_array_unref);
    m->path = ct_song_path(ct_soundtrack_song(m->image->soundtrack, song), &(ct_steering){0}, ticks);
    m->song = song;
    m->ticks = 0;
    m->due = CT_SMS_MODEL_TICK;
    m->paused = false;
    take_order(m, song);
}

// Returns the first slot that is free; else the last of the weakest, unless that is stronger than `priority`.
static int choose_slot(const ct_sms_model *m, const uint8_t order[CT_PSG_TONES], int priority) {
    int chosen = CT_SMS_DROPPED;
    for (int rank = 0; rank < CT_PSG_TONES; rank++) {
        const ct_sms_model_slot *slot = &m->slots[order[rank]];
        if (slot->effect == CT_NO_EFFECT)
            return order[rank];
        if (slot->priority >= priority) {
            chosen = order[rank];
            priority = slot->priority;
        }
    }
    return chosen;
}

int ct_sms_model_play_effect(ct_sms_model *m, int effect, int priority) {
    int channel = CT_SMS_DROPPED;
    if (effect >= m->image->effect_count)
        return channel;
    const ct_sms_effect *played = &m->image->effects.list[effect];
    for (int tone = 0; tone < played->tone_count; tone++) {
        channel = choose_slot(m, m->order.tones[played->kind], priority);
        if (channel != CT_SMS_DROPPED)
            m->slots[channel] = (ct_sms_model_slot){effect, tone, priority, .step = 0};
    }
    for (ct_sms_model_slot *slot = m->slots; slot < m->slots + CT_PSG_TONES; slot++)
        slot->standing = slot->priority;
    return channel;
}

void ct_sms_model_stop_effect(ct_sms_model *m, int effect) {
    for (ct_sms_model_slot *slot = m->slots; slot < m->slots + CT_PSG_TONES; slot++)
        if (effect == CT_NO_EFFECT || effect == slot->effect)
            slot->effect = CT_NO_EFFECT;
}

static void tick_music(ct_sms_model *m) {
    if (m->song == CT_NO_TRACK || m->paused)
        return;
    const ct_song *song = ct_soundtrack_song(m->image->soundtrack, m->song);
    int frame = g_array_index(m->path, int, m->ticks++);
    for (guint i = 0; i < song->cues->len; i++)
        if (g_array_index(song->cues, ct_cue, i).frame == frame)
            m->cue = g_array_index(song->cues, ct_cue, i).value;
    bool has_laps = m->image->has_psglib && !song->flow;
    if (!song->timeline.loops &&
        frame == (has_laps ? ct_psg_settings_of(song)->full_frames : ct_timeline_frames(&song->timeline) - 1))
        m->song = CT_NO_TRACK;
}

void ct_sms_model_catch_up(ct_sms_model *m) {
    m->fade.wait = MAX(m->fade.wait - 1, 1);
    if (!m->image->has_tempo)
        tick_music(m);
}

// A frame plays the whole ticks that are due, and then adds its own share for the next.
static void play_due_ticks(ct_sms_model *m) {
    m->new_ticks = 0;
    if (m->song == CT_NO_TRACK || m->paused)
        return;
    m->new_ticks = m->due / CT_SMS_MODEL_TICK;
    m->due %= CT_SMS_MODEL_TICK;
    m->due += m->tempo * (m->leaves_out && m->image->has_tempo ? LONG_FRAME : 256);
    for (int tick = 0; tick < m->new_ticks; tick++)
        tick_music(m);
}

static ct_cell at_volume(ct_cell cell, int volume) {
    cell.level = ct_psg_scale_volume(cell.level, volume);
    return cell.level ? cell : (ct_cell){0};
}

static void mix_music(const ct_sms_model *m, ct_cell *wanted) {
    if (m->song == CT_NO_TRACK || m->paused || !m->ticks)
        return;
    const ct_cell *cells = ct_timeline_cell(&ct_soundtrack_song(m->image->soundtrack, m->song)->timeline,
                                            g_array_index(m->path, int, m->ticks - 1), 0);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        if (!(m->muted >> voice & 1))
            wanted[voice] = at_volume(cells[voice], m->fade.volume);
    wanted[CT_PSG_STEREO] = cells[CT_PSG_STEREO];
    if (!m->new_ticks) // a tick that is held does not restart the noise again
        wanted[CT_PSG_NOISE].flags &= ~CT_RESTART;
}

// Returns what the slot's effect wants in this frame, before its volume.
static ct_sms_sound play_slot(const ct_sms_model *m, ct_sms_model_slot *slot) {
    if (slot->effect == CT_NO_EFFECT)
        return (ct_sms_sound){0};
    const ct_sms_effect *effect = &m->image->effects.list[slot->effect];
    const ct_sms_effect_tone *tone = &effect->tones[slot->tone];
    if (m->leaves_out && effect->is_left_out[slot->step])
        slot->step++;
    ct_sms_sound sound = ct_sms_sound_at(effect, tone, slot->step++);
    slot->priority = MIN(slot->priority + 1, WEAKEST);
    if (!m->ages_lazily)
        slot->standing = slot->priority;
    if (slot->step == tone->end && tone->loops)
        slot->step = effect->loop_step;
    else if (slot->step == tone->end)
        slot->effect = CT_NO_EFFECT;
    return sound;
}

// Noise that follows tone 2 takes that channel too. If an effect's tone is there, it falls back on the
// nearest fixed rate.
static void mix_noise(const ct_sms_model *m, ct_cell noise, ct_cell on_tone2, ct_sms_model_frame *frame) {
    frame->held |= 1 << CT_PSG_NOISE;
    if (ct_psg_follows(&noise) && !frame->has_any_clock && on_tone2.level) {
        noise.unit = ct_psg_nearest_fixed_noise(&noise);
        noise.pitch = 0;
    } else if (ct_psg_follows(&noise) && !frame->has_any_clock) {
        frame->cells[CT_TONE2] = (ct_cell){0};
        frame->held |= 1 << CT_TONE2;
    }
    frame->cells[CT_PSG_NOISE] = at_volume(noise, m->effect_volume);
}

ct_sms_model_frame ct_sms_model_mix(ct_sms_model *m) {
    ct_sms_model_frame frame = {0};
    ct_fade_model_update(&m->fade);
    play_due_ticks(m);
    mix_music(m, frame.cells);
    ct_sms_sound demands[CT_PSG_TONES];
    int strongest = -1, stereo = 0;
    for (int channel = 0; channel < CT_PSG_TONES; channel++) {
        int effect = m->slots[channel].effect; // before its last frame frees the slot
        demands[channel] = play_slot(m, &m->slots[channel]);
        if (demands[channel].holds) {
            frame.held |= 1 << channel;
            stereo |= demands[channel].tone_sides << channel;
            frame.cells[channel] = at_volume(demands[channel].tone, m->effect_volume);
        }
        if (demands[channel].noise.level &&
            (strongest < 0 || m->slots[channel].standing <= m->slots[strongest].standing)) {
            strongest = channel;
            frame.has_any_clock =
                m->image->effects.list[effect].tone_count == CT_PSG_TONES && demands[channel].tone.level;
        }
    }
    if (strongest >= 0) {
        mix_noise(m, demands[strongest].noise, demands[CT_TONE2].tone, &frame);
        stereo |= demands[strongest].noise_sides << CT_PSG_NOISE;
    } else if (demands[CT_TONE2].holds && ct_psg_follows(&frame.cells[CT_PSG_NOISE])) {
        frame.cells[CT_PSG_NOISE] = (ct_cell){0};
    }
    frame.cells[CT_PSG_STEREO].level =
        (frame.cells[CT_PSG_STEREO].level & ~(frame.held * CT_PSG_BOTH_SIDES)) | stereo;
    return frame;
}
