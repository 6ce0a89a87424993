// Records a Mega Drive's VGM: the YM2612 here, its DAC in drums.c, and the SN76489 in psg.c. Each write goes
// to the frame that is nearest to its time. A loop is played until two passes agree, since registers and
// fading notes carry over its jump.
#include "chips/recorder.h"
#include "chips/ym2612/listener.h"
#include "formats/vgm/drums.h"
#include "song/hints.h"
#include "song/loop.h"

// The slowest release that ends at all takes just over a minute.
enum { LEAST_PASSES = 3, LONGEST_TAIL_SECONDS = 70 };
// A register that changes at so many times in one frame plays a sample.
enum { SAMPLE_CHANGES = 32 };
// Notes that start less than 4 ms apart are heard as one.
enum { HEARD_SAMPLES = 176 };
enum { COMPRESSED_SAMPLES = 0x40, ADDRESSES = 2 * CT_YM_SECOND_PORT };

// What one register has done in a frame.
typedef struct {
    int64_t time; // of its last change
    int changes, value;
} activity;

typedef struct {
    ct_vgm *vgm;
    ct_song *song;
    ct_diags *diags;
    ct_recorder recorder;
    ct_vgm_drums *drums;
    int frame_samples;
    int64_t now, loop_time;
    activity registers[ADDRESSES];
    int64_t key_times[CT_YM_FM_CHANNELS]; // when each channel was last keyed on
    bool warned;
} player;

// The first versions of the format have one clock for all FM chips.
static double clock_hz(const ct_vgm *vgm) {
    return ct_vgm_field(vgm, vgm->version > 0x101 ? CT_VGM_YM2612_CLOCK_AT : CT_VGM_YM2413_CLOCK_AT) &
           CT_VGM_CLOCK_BITS;
}

// -1 for any other command.
static int address_of(const ct_vgm_command *command) {
    int port = command->code - CT_VGM_YM2612_WRITE;
    return port == 0 || port == 1 ? port * CT_YM_SECOND_PORT + command->operands.bytes[0] : -1;
}

// The SN76489's writes count as register 0.
static int register_of(const ct_vgm_command *command) {
    if (command->code >> 4 == CT_VGM_DAC_WRITE >> 4)
        return CT_YM_DAC_REGISTER;
    return command->code == CT_VGM_PSG_WRITE ? 0 : address_of(command);
}

// ---- Recording ----

static int frame_at(const player *p, int64_t time) {
    return (int)((time + p->frame_samples / 2) / p->frame_samples);
}

static ct_ym_registers *chip_of(const player *p) {
    return &((ct_ym_listener *)p->recorder.listeners[0])->chip;
}

static void catch_up(player *p) {
    while (ct_timeline_frames(&p->song->timeline) < frame_at(p, p->now)) {
        ct_cell cells[CT_YM_SONG_VOICES];
        ct_recorder_end_frame(&p->recorder, cells);
        ct_timeline_append(&p->song->timeline, cells, (ct_position){0});
    }
}

static bool refuse(const player *p, const char *what, const char *way_out) {
    g_autofree char *where = ct_song_describe_frame(p->song, frame_at(p, p->now));
    return ct_error(p->diags, "%s: %s, which a driver that runs once a frame cannot do; %s", where, what,
                    way_out);
}

static bool plays_sample(player *p, int address, uint8_t value) {
    activity *reg = &p->registers[address];
    if (address == CT_YM_DAC_REGISTER || (address & 0xFF) < CT_YM_OPERATOR_REGISTERS || value == reg->value)
        return false;
    if (frame_at(p, reg->time) != frame_at(p, p->now))
        reg->changes = 0;
    *reg = (activity){p->now, reg->changes + (reg->time != p->now), value};
    return reg->changes >= SAMPLE_CHANGES;
}

static void write_keys(player *p, uint8_t value) {
    ct_ym_registers before = *chip_of(p);
    ct_ym_write(chip_of(p), CT_YM_KEY_REGISTER, value);
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        int pressed = chip_of(p)->channels[channel].keys & ~before.channels[channel].keys;
        if (pressed & before.channels[channel].restarts && p->now - p->key_times[channel] >= HEARD_SAMPLES)
            ct_warn_once(
                p->diags, &p->warned, p->song,
                (ct_loss){
                    "writes",
                    "two notes start within one frame, so the first is lost; write the song for 50 or 60 Hz",
                    frame_at(p, p->now), ct_ym2612_chip.voices[channel].name});
        if (pressed)
            p->key_times[channel] = p->now;
    }
}

static bool obey(player *p, const ct_vgm_command *command) {
    int address = address_of(command);
    if (address >= 0) {
        uint8_t value = command->operands.bytes[1];
        catch_up(p);
        if (address == CT_YM_KEY_REGISTER)
            write_keys(p, value);
        else
            ct_ym_write(chip_of(p), address, value);
        if (plays_sample(p, address, value))
            return refuse(p, "a sample is played through an FM channel's registers", "play it on the DAC");
    }
    if (command->wait_samples && chip_of(p)->is_in_csm)
        return refuse(p, "FM 3 is in CSM mode, keyed by a timer many times a frame",
                      "use its special mode, or a sample");
    if (command->code == CT_VGM_DATA_BLOCK && command->block_kind == COMPRESSED_SAMPLES)
        return ct_error(p->diags,
                        "the file's samples are in a compressed data block; export it again without that");
    return true;
}

static bool play_pass(player *p, size_t from, bool is_first) {
    ct_seek(&p->vgm->commands, from);
    for (ct_vgm_command command;; p->now += command.wait_samples) {
        if (p->vgm->commands.pos == p->vgm->loop_start) {
            p->loop_time = p->now;
            ct_vgm_drums_at_loop(p->drums, p->now);
        }
        if (!ct_vgm_next(p->vgm, &command, p->diags) || !obey(p, &command))
            return false;
        if (command.code == CT_VGM_END)
            break;
        ct_vgm_drums_obey(p->drums, &command, p->now, is_first);
    }
    catch_up(p);
    return true;
}

// Every pass starts at the same place within a frame, so that they are all as long.
static bool play_loop(player *p, ct_vgm_passes *passes, int period, const ct_import_options *options) {
    const ct_timeline *timeline = &p->song->timeline;
    int enough = ct_timeline_frames(timeline) + 2 * period + LONGEST_TAIL_SECONDS * p->song->rate_hz;
    passes->shift_samples = (int64_t)period * p->frame_samples - (p->now - p->loop_time);
    const ct_ym_listener *listener = p->recorder.listeners[0];
    for (int settled = 0; settled < LEAST_PASSES - 1 && ct_timeline_frames(timeline) < enough;
         passes->count++) {
        ct_ym_listener before = *listener;
        p->now += passes->shift_samples;
        if (!ct_import_count_bytes(
                options, passes->count < LEAST_PASSES ? 0 : p->vgm->commands.pos - p->vgm->loop_start,
                p->diags) ||
            !play_pass(p, p->vgm->loop_start, false))
            return false;
        bool is_same = !memcmp(before.tails, listener->tails, sizeof before.tails);
        settled = is_same || passes->count == 1 ? settled + 1 : 0;
    }
    return true;
}

// ---- Tidying ----

static void retune(const ct_timeline *timeline, double ratio) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        for (int voice = 0; voice < CT_YM_LFO; voice++) {
            ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
            if (voice != CT_YM_DAC)
                cell->pitch = ct_ym_scale_pitch(cell->pitch, ratio);
        }
    }
}

static void add_psg(const player *p, ct_vgm_passes passes) {
    ct_song *song = p->song;
    g_autoptr(ct_song) part = ct_ym_copy_psg_part(song);
    ct_timeline_truncate(&part->timeline, 0);
    ct_vgm_record_psg_beside(p->vgm, part, passes, p->diags);
    ct_guess_hints(part);
    if (ct_psg_of(part)->clock_hz)
        ct_psg_retune(part, part->region, p->diags);
    ct_song_chip *psg = song->chips[1];
    memcpy(psg->scale, part->chips[0]->scale, sizeof psg->scale);
    memcpy(psg->wave_clocks, part->chips[0]->wave_clocks, sizeof psg->wave_clocks);
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        memcpy(ct_timeline_cell(&song->timeline, frame, CT_YM_VOICES),
               ct_timeline_cell(&part->timeline, frame, 0), CT_PSG_VOICES * sizeof(ct_cell));
}

static void copy_voices(const ct_timeline *timeline, int to, int from, int frames, int first, int count) {
    for (int i = 0; i < frames; i++)
        memcpy(ct_timeline_cell(timeline, to + i, first), ct_timeline_cell(timeline, from + i, first),
               count * sizeof(ct_cell));
}

// The first pass of a loop starts in silence, and the next under what the first has left. Where it cannot be
// heard, the first takes the next one's cells, so that the loop need not start later.
static void match_first_pass(const ct_soundtrack *soundtrack, ct_cell *first, const ct_cell *next) {
    if (!ct_ym_lfo_is_heard(soundtrack, first))
        first[CT_YM_LFO] = next[CT_YM_LFO];
    if (!first[CT_YM_DAC].flags && !(first[CT_FM6].flags & CT_SOUNDS) &&
        !(next[CT_YM_DAC].flags & CT_RESTART))
        first[CT_YM_DAC] = next[CT_YM_DAC];
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        bool is_keyed = next[channel].unit & CT_YM_KEYS || next[channel].length;
        if (first[channel].flags || is_keyed ||
            (channel == CT_FM6 && first[CT_YM_DAC].unit != next[CT_YM_DAC].unit))
            continue;
        first[channel] = next[channel];
        if (channel == CT_FM3)
            memcpy(&first[CT_YM_OP1], &next[CT_YM_OP1], (CT_YM_OPERATORS - 1) * sizeof *first);
    }
}

static void list_features(const ct_soundtrack *soundtrack, ct_song *song) {
    bool has_ssg = false, has_lfo = false;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0);
        has_lfo |= cells[CT_YM_LFO].level != 0;
        for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
            ct_ym_patch patch = ct_ym_patch_of(soundtrack, &cells[channel]);
            for (int op = 0; op < CT_YM_OPERATORS; op++)
                has_ssg |= patch.operators[op][CT_YM_SSG] != 0;
        }
    }
    const struct {
        bool is_used;
        const char *name;
    } features[] = {{ct_voices_used(song, CT_YM_LFO) >> CT_YM_OP1, "FM 3's special mode"},
                    {has_lfo, "the LFO"},
                    {has_ssg, "SSG-EG"},
                    {ct_ym2612_chip.is_stereo(song), "stereo"}};
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        if (features[i].is_used)
            g_ptr_array_add(song->features, g_strdup(features[i].name));
}

static void close_loop(ct_soundtrack *soundtrack, ct_song *song, int loop_start, int period) {
    ct_timeline *timeline = &song->timeline;
    int last = ct_timeline_frames(timeline) - period;
    copy_voices(timeline, last - period, last, period, 0, timeline->voices);
    for (int frame = loop_start; frame < loop_start + period; frame++)
        match_first_pass(soundtrack, ct_timeline_cell(timeline, frame, 0),
                         ct_timeline_cell(timeline, frame + period, 0));
    ct_ym_guess_hints(song);
    ct_loop_recording(timeline, period);
    ct_ym_settle_tails(soundtrack, song); // the intro needs none of the cells that it has taken
}

static bool record(ct_vgm *vgm, const ct_input *input, ct_song *song, int64_t loop_samples) {
    ct_soundtrack *soundtrack = input->soundtrack;
    ct_song_add_chip(song, &ct_psg_chip);
    g_autoptr(ct_vgm_drums) drums = ct_vgm_drums_new(CT_VGM_SAMPLE_HZ / song->rate_hz);
    g_autofree player *p = g_new(player, 1);
    *p = (player){vgm, song, input->diags, .drums = drums, .frame_samples = CT_VGM_SAMPLE_HZ / song->rate_hz};
    ct_recorder_init(&p->recorder, soundtrack, song, 0);
    ct_vgm_passes passes = {.count = 1};
    bool is_whole = play_pass(p, vgm->start, true);
    int loop_start = frame_at(p, p->loop_time);
    int period = loop_samples ? MAX(frame_at(p, p->now) - loop_start, 1) : 0;
    is_whole = is_whole && (!period || play_loop(p, &passes, period, input->options));
    // The end of the recording cuts the last pass's drums short, so it takes those of the pass before.
    int last = ct_timeline_frames(&song->timeline) - period;
    is_whole = is_whole && ct_vgm_drums_finish(drums, soundtrack, song, last, p->diags);
    p->recorder.has_too_many_patches |= soundtrack->patches->len >= CT_MAX_PATCHES;
    is_whole = is_whole && ct_recorder_check(&p->recorder, p->diags);
    ct_recorder_clear(&p->recorder);
    if (!is_whole)
        return false;
    copy_voices(&song->timeline, last, last - period, period, CT_YM_DAC, 1);
    add_psg(p, passes);
    if (!ct_vgm_is_a_consoles(clock_hz(vgm), ct_ym_clock_hz))
        retune(&song->timeline, clock_hz(vgm) / ct_ym_clock_hz(song->region));
    ct_ym_drop_unused(soundtrack, song);
    if (period) {
        close_loop(soundtrack, song, loop_start, period);
    } else {
        ct_ym_guess_hints(song);
        ct_ym_end_track(soundtrack, song);
    }
    ct_import_shrink(&song->timeline);
    list_features(soundtrack, song);
    return true;
}

// ---- Timing ----

// The share of the song's notes that start within a twentieth of a frame of one at this rate. The header's
// rate gets a little more, to settle a tie.
static double share_on_beat(ct_vgm vgm, int rate_hz, ct_diags *diags) {
    int64_t now = 0, notes = 0, on_beat = 0, frame = CT_VGM_SAMPLE_HZ / rate_hz;
    ct_seek(&vgm.commands, vgm.start);
    for (ct_vgm_command command; ct_vgm_next(&vgm, &command, diags) && command.code != CT_VGM_END;
         now += command.wait_samples) {
        if (command.code == CT_VGM_PSG_WRITE || address_of(&command) == CT_YM_KEY_REGISTER) {
            notes++;
            on_beat += 20 * MIN(now % frame, frame - now % frame) < frame;
        }
    }
    return (notes ? (double)on_beat / (double)notes : 1) + (vgm.rate_hz == rate_hz ? 0.01 : 0);
}

// Headers are often wrong, so only its notes make a song PAL. One that keeps neither beat gets the finer.
static bool choose_timing(const ct_vgm *vgm, const ct_vgm_gaps *gaps, ct_song *song, ct_diags *diags) {
    (void)gaps;
    enum { LEAST_CLOCK_HZ = 2000000, MOST_CLOCK_HZ = 16000000 };
    if (clock_hz(vgm) < LEAST_CLOCK_HZ || clock_hz(vgm) > MOST_CLOCK_HZ)
        return ct_error(
            diags,
            "the YM2612's clock is %.0f Hz, which is far from a Mega Drive's; export it for NTSC or PAL",
            clock_hz(vgm));
    song->region =
        share_on_beat(*vgm, 50, diags) > fmax(share_on_beat(*vgm, 60, diags), 0.9) ? CT_PAL : CT_NTSC;
    song->rate_hz = ct_region_rate_hz(song->region);
    return true;
}

const ct_vgm_chip ct_vgm_ym2612 = {&ct_ym2612_chip,
                                   "the YM2612 and one SN76489",
                                   {CT_VGM_YM2612, CT_YM_DAC_REGISTER},
                                   clock_hz,
                                   register_of,
                                   choose_timing,
                                   record};
