// Reads a binary module (.ftm, .0cc or .dnm). It is a header and a list of named blocks, each with a version
// of its own. In the layouts below, "v3+:" marks what a block has from its version 3 on. Every number is
// checked as it is read. After the first bad one, reading goes on with harmless values, and that one is
// reported at the end of the block.
#include "formats/famitracker/module.h"

// ---- One block, and its checked numbers ----

typedef struct {
    ft_module *module;
    int file_version;
    bool dn_header;
    ft_chip chip; // whose sequences it holds
    int version;
    ct_reader in;
    char *problem;
} ft_block;

static bool is_intact(const ft_block *block) {
    return !block->problem && !block->in.overrun;
}

// A file of an older version predates 0CC-FamiTracker, so any number of that tracker's in it is an accident.
static bool may_be_later(const ft_block *block) {
    return block->file_version >= 0x0430;
}

// Returns `value` if it is in range, and otherwise records a problem and returns `low`.
static int check_range(ft_block *block, const char *what, int value, int low, int high) {
    if (value >= low && value <= high)
        return value;
    if (is_intact(block))
        block->problem = g_strdup_printf("%s is %d, outside %d to %d", what, value, low, high);
    return low;
}

static int take_byte(ft_block *block, const char *what, int low, int high) {
    return check_range(block, what, ct_read_u8(&block->in), low, high);
}

static int take_int(ft_block *block, const char *what, int low, int high) {
    return check_range(block, what, ct_read_s32le(&block->in), low, high);
}

// name = length:i32 text[length]
static void skip_name(ft_block *block) {
    ct_take_bytes(&block->in, take_int(block, "a name's length", 0, 256));
}

// ---- The settings of the module and of its tracks ----

// The newest is that of FamiTracker's 0.5 beta, and of Dn-FamiTracker.
enum { OLDEST_VERSION = 0x0200, NEWEST_VERSION = 0x0450 };
enum { OLD_LEAST_TEMPO = 20, OLD_TEMPO_SPLIT = 21 };
enum { ORDERS_OF_046 = 128 }; // and as many patterns
enum { NAME_BYTES = 16 };

// Modules hold text in a Windows code page and do not say which; Latin-1 is the commonest part of them.
static void set_latin1_text(char **field, const uint8_t *bytes, size_t limit) {
    if (!bytes)
        return;
    g_autofree char *raw = g_strndup((const char *)bytes, limit);
    g_autofree char *text = g_convert(raw, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
    ct_set_text(field, text);
}

// The oldest modules have one number that is a speed if small and a tempo if large.
static void set_speed_or_tempo(const ft_module *module, ft_track *track, int value) {
    bool is_speed = value < OLD_LEAST_TEMPO;
    track->speed = is_speed ? value : 6;
    track->tempo = is_speed ? ct_region_rate_hz(module->region) * 5 / 2 : value;
}

// rate = hz:i32 before version 7; then kind:i32 microseconds:i32, where only kind 1 is a custom rate.
static int read_rate_hz(ft_block *block) {
    if (block->version < 7)
        return take_int(block, "the engine rate", 0, FT_MAX_RATE_HZ);
    int kind = ct_read_s32le(&block->in), period_us = take_int(block, "the engine period", 0, UINT16_MAX);
    if (kind != 1 || !period_us)
        return 0;
    return check_range(block, "the engine rate", (1000000 + period_us / 2) / period_us, 1, FT_MAX_RATE_HZ);
}

// PARAMS = (v1: speed:i32 | chips:u8) channels:i32 machine:i32 rate (v3+: vibrato:i32) (v9+: sweep_reset:i32)
//          (v4-6: highlights:i32[2]) (v5+ with N163: channels:i32) (v6+: split:i32) (v8: TUNING)
static void read_params(ft_block *block) {
    ft_module *module = block->module;
    ct_reader *in = &block->in;
    int version = block->version;
    int speed = version == 1 ? take_int(block, "the speed", 0, 255) : 0;
    int chips = version == 1 ? 0 : ct_read_u8(in);
    module->channels = take_int(block, "the number of channels", CT_APU_CHANNELS, FT_MAX_CHANNELS);
    module->expansion = chips;
    module->region = ct_read_s32le(in) == 1 ? CT_PAL : CT_NTSC;
    module->rate_hz = read_rate_hz(block);
    module->old_vibrato = version < 3 || ct_read_s32le(in) == 0;
    if (version >= 9)
        ct_take_bytes(in, 4);
    else if (version >= 4 && version <= 6)
        ct_take_bytes(in, 8);
    if (version >= 5 && module->channels > CT_APU_CHANNELS && chips & CT_N163_BIT)
        module->n163_channels = take_int(block, "the number of N163 channels", 0, CT_N163_VOICES);
    module->tempo_split = version >= 6 ? take_int(block, "the tempo split", 0, 255) : OLD_TEMPO_SPLIT;
    if (version == 8) {
        module->tuning_cents = 100 * ct_read_s8(in);
        module->tuning_cents += ct_read_s8(in);
    }
    if (block->file_version == OLDEST_VERSION && speed < OLD_LEAST_TEMPO)
        speed++; // the first version counts speeds from 0
    if (version == 1)
        set_speed_or_tempo(module, ft_module_track(module, 0), speed);
}

// INFO = title:u8[32] author:u8[32] copyright:u8[32]
static void read_info(ft_block *block) {
    for (size_t i = 0; i < G_N_ELEMENTS(block->module->credits); i++)
        set_latin1_text(&block->module->credits[i], ct_take_bytes(&block->in, 32), 32);
}

// HEADER = (v2+: last_track:u8) (v3+: title:string a track) (a channel: id:u8 (extra_columns:u8 a track))
static void read_header(ft_block *block) {
    ft_module *module = block->module;
    ft_module_track(module,
                    block->version >= 2 ? take_byte(block, "the last track", 0, FT_MAX_TRACKS - 1) : 0);
    for (int number = 0; block->version >= 3 && number < module->track_count; number++) {
        size_t start = block->in.pos;
        while (ct_read_u8(&block->in))
            continue;
        set_latin1_text(&module->tracks[number]->name, block->in.bytes + start, block->in.pos - start);
    }
    for (int channel = 0; channel < module->channels; channel++) {
        ct_read_u8(&block->in);
        for (int number = 0; number < module->track_count; number++)
            module->tracks[number]->effect_columns[channel] =
                1 + take_byte(block, "a channel's extra effect columns", 0, FT_MAX_EFFECTS - 1);
    }
}

// FRAMES = a track: count:i32 (v1: channels:i32 | speed:i32 (v3+: tempo:i32) rows:i32)
//          patterns:u8[count][channels]
static void read_orders(ft_block *block) {
    ft_module *module = block->module;
    ft_module_track(module, 0);
    for (int number = 0; number < module->track_count; number++) {
        ft_track *track = module->tracks[number];
        track->order_count = take_int(block, "a track's number of frames", 1, FT_MAX_ORDERS);
        if (block->version == 1) {
            module->channels = take_int(block, "the number of channels", CT_APU_CHANNELS, FT_MAX_CHANNELS);
        } else {
            track->speed = take_int(block, "a track's speed", 0, 255);
            if (block->version == 2)
                set_speed_or_tempo(module, track, track->speed);
            else
                track->tempo = take_int(block, "a track's tempo", 0, 255);
            track->rows = take_int(block, "a track's number of rows", 1, FT_MAX_ROWS);
        }
        int highest = track->order_count - 1;
        for (int order = 0; order < track->order_count; order++) {
            for (int channel = 0; channel < module->channels; channel++) {
                track->orders[order][channel] = ct_read_u8(&block->in);
                highest = MAX(highest, track->orders[order][channel]);
            }
        }
        module->wants_dn |= highest >= ORDERS_OF_046 && may_be_later(block);
    }
}

// GROOVES = count:u8 (number:u8 steps:u8 speeds:u8[steps])[count] tracks:u8 uses_groove:u8[tracks]
static void read_grooves(ft_block *block) {
    ft_module *module = block->module;
    for (int count = take_byte(block, "the number of grooves", 0, FT_MAX_GROOVES); count > 0; count--) {
        ft_groove *groove = &module->grooves[take_byte(block, "a groove's number", 0, FT_MAX_GROOVES - 1)];
        groove->count = take_byte(block, "a groove's length", 1, FT_MAX_GROOVE_STEPS);
        for (int step = 0; step < groove->count; step++)
            groove->speeds[step] = take_byte(block, "a groove's speed", 1, 255);
    }
    int tracks = ct_read_u8(&block->in);
    for (int number = 0; number < MIN(tracks, module->track_count); number++)
        module->tracks[number]->speed_is_groove = ct_read_u8(&block->in) == 1;
}

// TUNING = semitones:i8 cents:i8
static void read_tuning(ft_block *block) {
    int semitones = check_range(block, "the tuning in semitones", ct_read_s8(&block->in), -12, 12);
    int cents = check_range(block, "the tuning in cents", ct_read_s8(&block->in), -100, 100);
    block->module->tuning_cents = 100 * semitones + cents;
}

// PARAMS_EXTRA = linear_pitch:i32 (v2+: TUNING)
static void read_extra_params(ft_block *block) {
    block->module->linear_pitch = ct_read_s32le(&block->in) != 0;
    if (block->version >= 2)
        read_tuning(block);
}

// DETUNETABLES = count:u8 (table:u8 notes:u8 (note:u8 offset:i32)[notes])[count]
static void read_detune(ft_block *block) {
    for (int count = take_byte(block, "the number of detune tables", 0, FT_DETUNE_TABLES); count > 0;
         count--) {
        int table = take_byte(block, "a detune table's number", 0, FT_DETUNE_TABLES - 1);
        for (int notes = take_byte(block, "a detune table's length", 0, FT_NOTES); notes > 0; notes--) {
            int note = take_byte(block, "a detuned note", 0, FT_NOTES - 1);
            block->module->detune[table][note] = take_int(block, "a detune offset", INT16_MIN, INT16_MAX);
        }
    }
}

// PARAMS_EMU = has_own_patches:i32 patches
static void read_emulation(ft_block *block) {
    block->module->has_own_vrc7_patches = ct_read_s32le(&block->in) != 0;
}

// ---- Instruments, sequences and samples ----

// A loop or release point. The trackers ignore one that lies beyond the sequence.
static int read_point(ft_block *block, const ft_sequence *sequence) {
    int point = ct_read_s32le(&block->in);
    return point >= 0 && point <= sequence->count ? point : -1;
}

static void read_release_and_mode(ft_block *block, ft_sequence *sequence) {
    sequence->release = read_point(block, sequence);
    sequence->mode = ct_read_s32le(&block->in);
}

// sequence = count:u8 loop:i32 (release:i32 mode:i32)? items:i8[count]
static void read_sequence(ft_block *block, ft_sequence *sequence, bool with_release) {
    int count = ct_read_u8(&block->in);
    *sequence = (ft_sequence){.count = MIN(count, FT_MAX_ITEMS), .release = -1};
    sequence->loop = read_point(block, sequence);
    if (sequence->loop == count)
        sequence->loop = -1;
    if (with_release)
        read_release_and_mode(block, sequence);
    for (int i = 0; i < count; i++)
        sequence->items[i] = (int8_t)ct_read_s8(&block->in);
}

// slots = count:i32 (enabled:u8 number:u8)[count]
static void read_slots(ft_block *block, ft_instrument *instrument) {
    int count = take_int(block, "an instrument's number of sequences", 0, FT_SEQUENCE_KINDS);
    for (int kind = 0; kind < count; kind++) {
        bool enabled = ct_read_u8(&block->in);
        int number = take_byte(block, "a sequence's number", 0, FT_MAX_SEQUENCES - 1);
        const ft_sequence **slots = enabled ? instrument->sequences : instrument->unticked;
        slots[kind] = &block->module->sequences[instrument->chip][kind][number];
    }
}

// keys = key[72] in version 1, key[96] up to 6, then count:i32 (note:u8 key)[count]
// key = sample:u8 rate:u8 (v6+: load:i8)
static void read_keys(ft_block *block, ft_instrument *instrument) {
    bool sparse = block->version >= 7;
    int count = sparse ? take_int(block, "the number of DPCM keys", 0, FT_NOTES) : FT_NOTES;
    for (int i = 0; i < (block->version == 1 ? 72 : count); i++) {
        ft_key *key = &instrument->keys[sparse ? take_byte(block, "a DPCM key", 0, FT_NOTES - 1) : i];
        int sample = ct_read_u8(&block->in);
        key->sample = sample <= FT_MAX_SAMPLES ? sample : 0;
        key->rate = ct_read_u8(&block->in) & 0x8F;
        key->load = block->version >= 6 ? ct_read_s8(&block->in) : -1;
    }
}

static void take_array(ft_block *block, uint8_t *array, int count) {
    for (int i = 0; i < count; i++)
        array[i] = ct_read_u8(&block->in);
}

// fds = wave:u8[64] steps:u8[32] speed:i32 depth:i32 delay:i32
//       volume:sequence arpeggio:sequence (v3+: pitch:sequence)
// The earliest have no sequences, so the name's length and first letter follow at once. Up to version 3, the
// volume has 16 steps, not 32.
static void read_fds(ft_block *block, ft_instrument *instrument, int number) {
    ft_fds_instrument *fds = &instrument->fds;
    take_array(block, fds->wave, CT_FDS_SAMPLES);
    take_array(block, fds->steps, CT_FDS_STEPS);
    fds->speed = take_int(block, "an FDS modulation rate", 0, CT_FDS_MAX_PITCH);
    fds->depth = take_int(block, "an FDS modulation depth", 0, CT_FDS_GAIN);
    fds->delay_frames = take_int(block, "an FDS modulation delay", 0, 255);
    ct_reader ahead = block->in;
    if ((uint32_t)ct_read_s32le(&ahead) < 256 && ct_read_u8(&ahead))
        return;
    for (int kind = FT_VOLUME; kind <= (block->version >= 3 ? FT_PITCH : FT_ARPEGGIO); kind++) {
        ft_sequence *sequence = &block->module->sequences[FT_FDS][kind][number];
        read_sequence(block, sequence, true);
        instrument->sequences[kind] = sequence;
        for (int i = 0; kind == FT_VOLUME && block->version <= 3 && i < sequence->count; i++)
            sequence->items[i] = (int8_t)(sequence->items[i] * 2);
    }
}

// n163 = slots samples:i32 start:i32 (v8+: automatic:i32) waves:i32 sample:u8[waves][samples]
static void read_n163(ft_block *block, ft_instrument *instrument) {
    ft_n163_instrument *n163 = &instrument->n163;
    read_slots(block, instrument);
    n163->samples = take_int(block, "an N163 wave's size", 0, FT_N163_MAX_SAMPLES);
    n163->start = take_int(block, "an N163 wave's position", 0, 255);
    if (block->version >= 8)
        ct_take_bytes(&block->in, 4);
    n163->wave_count = take_int(block, "the number of N163 waves", 0, FT_N163_MAX_WAVES);
    for (int wave = 0; wave < n163->wave_count; wave++)
        for (int i = 0; i < n163->samples; i++)
            ft_set_n163_sample(n163, wave, i, take_byte(block, "an N163 wave's sample", 0, 15));
}

// vrc7 = patch:i32 custom:u8[8]
static void read_vrc7(ft_block *block, ft_vrc7_instrument *vrc7) {
    vrc7->patch = take_int(block, "a VRC7 patch's number", 0, 15);
    take_array(block, vrc7->custom, CT_VRC7_PATCH_BYTES);
}

// INSTRUMENTS = count:i32 (number:i32 chip:u8 content name)[count]
static void read_instruments(ft_block *block) {
    int count = take_int(block, "the number of instruments", 0, FT_MAX_INSTRUMENTS);
    for (; count > 0 && is_intact(block); count--) {
        int number = take_int(block, "an instrument's number", 0, FT_MAX_INSTRUMENTS - 1);
        ft_instrument *instrument = &block->module->instruments[number];
        *instrument = (ft_instrument){.chip = take_byte(block, "an instrument's chip", FT_2A03, FT_5B)};
        switch (instrument->chip) {
        case FT_VRC7: read_vrc7(block, &instrument->vrc7); break;
        case FT_FDS: read_fds(block, instrument, number); break;
        case FT_N163: read_n163(block, instrument); break;
        default: read_slots(block, instrument);
        }
        if (instrument->chip == FT_2A03)
            read_keys(block, instrument);
        skip_name(block);
    }
}

// runs = count:u8 (value:i8 repeats:i8)[count]; negative repeats loop back over that many runs.
// Version 1 does not say which kind a sequence is, and so does not keep values in that kind's range.
static void read_runs(ft_block *block, ft_sequence *sequence, int kind) {
    int starts[256], count = ct_read_u8(&block->in);
    bool is_clamped = block->version == 1 && (kind == FT_VOLUME || kind == FT_DUTY);
    *sequence = (ft_sequence){.loop = -1, .release = -1};
    for (int run = 0; run < count; run++) {
        int value = ct_read_s8(&block->in), repeats = ct_read_s8(&block->in);
        starts[run] = sequence->count;
        if (repeats < 0)
            sequence->loop = starts[MAX(run + repeats, 0)];
        if (is_clamped)
            value = CLAMP(value, 0, kind == FT_VOLUME ? 15 : 3);
        for (int i = 0; i <= repeats && sequence->count < FT_MAX_ITEMS; i++) {
            bool already_bent = i > 0 && (kind == FT_PITCH || kind == FT_HI_PITCH);
            sequence->items[sequence->count++] = (int8_t)(already_bent ? 0 : value);
        }
    }
}

// Version 1 gives no kind, so its runs serve as a sequence of every kind.
static void read_runs_as_every_kind(ft_block *block, int number) {
    ct_reader start = block->in;
    for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++) {
        block->in = start;
        read_runs(block, &block->module->sequences[FT_2A03][kind][number], kind);
    }
}

// SEQUENCES = count:i32 (number:i32 kind:i32 sequence)[count] trailer
// Before version 3, the 2A03 has runs in place of each sequence, and version 1 has no kinds.
// Releases and modes are inside each sequence in version 4, and for the N163 and 5B. In version 5 the
// trailer has them for every number and kind, and from version 6 for the sequences listed.
static void read_sequences(ft_block *block) {
    ft_chip chip = block->chip;
    int version = chip == FT_N163 || chip == FT_5B ? 4 : block->version;
    ft_sequence *listed[FT_MAX_SEQUENCES * FT_SEQUENCE_KINDS];
    int count = take_int(block, "the number of sequences", 0, G_N_ELEMENTS(listed));
    for (int i = 0; i < count; i++) {
        int number = take_int(block, "a sequence's number", 0, FT_MAX_SEQUENCES - 1);
        if (chip == FT_2A03 && version == 1) {
            read_runs_as_every_kind(block, number);
            continue;
        }
        int kind = take_int(block, "a sequence's kind", 0, FT_SEQUENCE_KINDS - 1);
        listed[i] = &block->module->sequences[chip][kind][number];
        if (chip == FT_2A03 && version < 3)
            read_runs(block, listed[i], kind);
        else
            read_sequence(block, listed[i], version == 4);
    }
    for (int number = 0; version == 5 && number < FT_MAX_SEQUENCES; number++)
        for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++)
            read_release_and_mode(block, &block->module->sequences[chip][kind][number]);
    for (int i = 0; version >= 6 && i < count; i++)
        read_release_and_mode(block, listed[i]);
}

// DPCM SAMPLES = count:u8 (number:u8 name size:i32 bytes[size])[count]
static void read_samples(ft_block *block) {
    for (int count = take_byte(block, "the number of samples", 0, FT_MAX_SAMPLES); count > 0; count--) {
        int number = take_byte(block, "a sample's number", 0, FT_MAX_SAMPLES - 1);
        skip_name(block);
        int size = take_int(block, "a sample's size", 0, FT_MAX_SAMPLE_BYTES);
        const uint8_t *bytes = ct_take_bytes(&block->in, size);
        if (bytes)
            g_byte_array_append(g_byte_array_set_size(ft_module_sample(block->module, number), 0), bytes,
                                size);
    }
}

// ---- Patterns ----

// Effect numbers: one that old modules use for 300, the first that FamiTracker 0.4.6 lacks, and the first
// that no tracker has.
enum { PORTAMENTO_OFF = 7, LATER_EFFECTS = 33, EFFECTS = 45 };
enum { RELEASE = 13, CUT, ECHO, OCTAVES = 10 };
// Before this version, the FDS's notes are written so many semitones lower.
enum { RAISED_FDS_VERSION = 5, FDS_RAISE = 24 };

// Each effect number's letter, or a dot for none; and under it the digit of the only ft_chip that has the
// effect, or a dot. The 0.5 beta numbers the later effects in another order.
typedef struct {
    const char *letters, *chips;
} effect_numbering;

static const effect_numbering USUAL_EFFECTS = {".FBDCE3.HI047PGZ12VYQRASXMHIJWHIJLOTZEZWHI=KN",
                                               "..........................444.666...544633..."};
static const effect_numbering BETA_EFFECTS = {".FBDCE3.HI047PGZ12VYQRASXMHIJWHIJWHILOTZEZ=KN",
                                              "..........................444.666633...544..."};

// Whether one of the chip's own effects has the letter.
static bool is_taken_by(ft_chip chip, const effect_numbering *numbering, char letter) {
    for (int number = 0; number < EFFECTS; number++)
        if (numbering->letters[number] == letter && numbering->chips[number] == (char)('0' + chip))
            return true;
    return false;
}

// One letter stands for several effects, such as a sweep and the FDS's modulation depth. Returns 0 for one
// that was pasted in from another chip's channel, which the trackers ignore.
static char effect_letter(const ft_block *block, int number, ft_chip chip) {
    bool is_beta = block->file_version == NEWEST_VERSION && !block->dn_header;
    const effect_numbering *numbering = is_beta ? &BETA_EFFECTS : &USUAL_EFFECTS;
    if (number >= EFFECTS || numbering->letters[number] == '.')
        return 0;
    char letter = numbering->letters[number], owner = numbering->chips[number];
    if (is_beta && chip == FT_N163 && letter == 'Y')
        return 'Z';
    if (owner == '.' ? is_taken_by(chip, numbering, letter) : owner != (char)('0' + chip))
        return 0;
    return letter;
}

// effect = number:u8 value:u8; from version 6, an empty one has no value.
static ft_effect read_effect(ft_block *block, ft_cell *cell, ft_chip chip) {
    int number = ct_read_u8(&block->in);
    if (number >= EFFECTS)
        cell->stray = FT_STRAY_EFFECT;
    block->module->wants_dn |= number >= LATER_EFFECTS && number < EFFECTS && may_be_later(block);
    uint8_t value = number || block->version < 6 ? ct_read_u8(&block->in) : 0;
    ft_effect effect = {effect_letter(block, number, chip), value};
    if (block->version < 3 && number == PORTAMENTO_OFF)
        return (ft_effect){'3', 0};
    if (block->version < 3 && effect.letter == '3' && value < 0xFF)
        effect.value++;
    if (block->file_version == OLDEST_VERSION && effect.letter == 'F' && value < OLD_LEAST_TEMPO)
        effect.value++;
    // In version 3, these went the other way.
    if (block->version == 3 && chip == FT_VRC7 && (effect.letter == '1' || effect.letter == '2'))
        effect.letter = effect.letter == '1' ? '2' : '1';
    if (block->version == 3 && chip == FT_FDS && effect.letter == 'P')
        effect.value = -effect.value;
    return effect;
}

// note = name:u8 octave:u8, where name is 0 none, 1-12 C to B, 13 release, 14 cut or 15 echo.
// The trackers take any other name for a pitch too, and play their highest note for one beyond it.
static void read_note(ft_block *block, ft_cell *cell) {
    int name = ct_read_u8(&block->in), octave = ct_read_u8(&block->in);
    switch (name) {
    case 0: break;
    case RELEASE: cell->note = FT_RELEASE; break;
    case CUT: cell->note = FT_CUT; break;
    case ECHO:
        if (octave < FT_ECHOES)
            cell->note = FT_ECHO + octave;
        else
            cell->stray = FT_STRAY_NOTE;
        break;
    default:
        cell->note = MIN(octave * 12 + name, OCTAVES * 12) - 1;
        if (name > ECHO || octave >= OCTAVES)
            cell->stray = FT_STRAY_NOTE;
    }
}

// cell = note instrument:u8 volume:u8 effect[columns]
static ft_cell read_cell(ft_block *block, int shown_columns, ft_chip chip) {
    ft_cell cell = FT_EMPTY_CELL;
    read_note(block, &cell);
    if (block->version < RAISED_FDS_VERSION && chip == FT_FDS && cell.note + FDS_RAISE < FT_NOTES)
        cell.note += FDS_RAISE;
    cell.instrument = ct_read_u8(&block->in);
    if (cell.instrument > FT_NO_INSTRUMENT && cell.instrument != FT_HOLD_INSTRUMENT) {
        cell.instrument = FT_NO_INSTRUMENT;
        cell.stray = FT_STRAY_INSTRUMENT;
    }
    cell.volume = ct_read_u8(&block->in);
    if (cell.volume > FT_NO_VOLUME) {
        cell.volume &= 15;
        cell.stray = FT_STRAY_VOLUME;
    }
    int columns = block->version >= 6 ? FT_MAX_EFFECTS : shown_columns;
    if (block->file_version == OLDEST_VERSION) {
        columns = 1;
        cell.volume = cell.volume ? cell.volume - 1 : FT_NO_VOLUME;
        cell.instrument = cell.note == FT_NO_NOTE ? FT_NO_INSTRUMENT : cell.instrument;
    }
    for (int column = 0; column < columns; column++) {
        ft_effect effect = read_effect(block, &cell, chip);
        if (column < shown_columns)
            cell.effects[column] = effect;
    }
    return cell;
}

static void raise_fixed_fds_arpeggios(ft_module *module) {
    for (int number = 0; number < FT_MAX_INSTRUMENTS; number++) {
        ft_sequence *arpeggio = &module->sequences[FT_FDS][FT_ARPEGGIO][number];
        for (int i = 0; arpeggio->mode == FT_ARP_FIXED && i < arpeggio->count; i++)
            arpeggio->items[i] = (int8_t)MIN(arpeggio->items[i] + FDS_RAISE, FT_NOTES - 1);
    }
}

// PATTERNS = (v1: rows:i32) ((v2+: track:i32) channel:i32 pattern:i32 count:i32 (row cell)[count])*
// A row number is a byte in the first file version and from block version 6, and otherwise an i32.
static void read_patterns(ft_block *block) {
    ft_module *module = block->module;
    ft_track *track = ft_module_track(module, 0);
    if (block->version == 1)
        track->rows = take_int(block, "the number of rows", 1, FT_MAX_ROWS);
    ft_module_lay_out(module);
    if (block->version < RAISED_FDS_VERSION)
        raise_fixed_fds_arpeggios(module);
    bool short_rows = block->file_version == OLDEST_VERSION || block->version >= 6;
    while (ct_remaining(&block->in) && is_intact(block)) {
        if (block->version > 1)
            track = module->tracks[take_int(block, "a pattern's track", 0, module->track_count - 1)];
        int channel = take_int(block, "a pattern's channel", 0, FT_MAX_CHANNELS - 1);
        int pattern = take_int(block, "a pattern's number", 0, FT_MAX_PATTERNS - 1);
        for (int count = take_int(block, "a pattern's number of rows", 0, FT_MAX_ROWS); count > 0; count--) {
            int row = short_rows ? ct_read_u8(&block->in) : take_int(block, "a row", 0, FT_MAX_ROWS - 1);
            ft_cell cell = read_cell(block, track->effect_columns[channel], module->columns[channel].chip);
            ft_track_set_cell(track, channel, pattern, row, cell);
        }
    }
}

// ---- The file ----

static const struct {
    const char *name;
    void (*read)(ft_block *);
    ft_chip chip;
    bool required;
} BLOCKS[] = {
    {"PARAMS", read_params, .required = true},
    {"INFO", read_info, .required = false},
    {"HEADER", read_header, .required = false},
    {"INSTRUMENTS", read_instruments, .required = false},
    {"SEQUENCES", read_sequences, .chip = FT_2A03},
    {"SEQUENCES_VRC6", read_sequences, .chip = FT_VRC6},
    {"SEQUENCES_N106", read_sequences, .chip = FT_N163},
    {"SEQUENCES_N163", read_sequences, .chip = FT_N163},
    {"SEQUENCES_S5B", read_sequences, .chip = FT_5B},
    {"FRAMES", read_orders, .required = true},
    {"PATTERNS", read_patterns, .required = false},
    {"DPCM SAMPLES", read_samples, .required = false},
    {"GROOVES", read_grooves, .required = false},
    {"TUNING", read_tuning, .required = false},
    {"PARAMS_EXTRA", read_extra_params, .required = false},
    {"DETUNETABLES", read_detune, .required = false},
    {"PARAMS_EMU", read_emulation, .required = false},
};

// FamiTracker 0.4.6 writes none of these.
static const char *const LATER_BLOCKS[] = {"GROOVES",   "TUNING", "PARAMS_EXTRA", "DETUNETABLES",
                                           "BOOKMARKS", "JSON",   "PARAMS_EMU",   NULL};

// An unknown block is skipped if its name looks like one: it may hold comments, bookmarks or mixing, or be a
// later tracker's.
static bool is_block_name(const char *name) {
    return *name && strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") == strlen(name);
}

// block = name:u8[16] version:i32 size:i32 content[size]
static bool read_block(ft_block block, ct_reader *in, bool *seen, ct_diags *diags) {
    size_t start = in->pos;
    const uint8_t *padded_name = ct_take_bytes(in, NAME_BYTES);
    block.version = ct_read_s32le(in);
    block.in = ct_take_reader(in, (uint32_t)ct_read_s32le(in));
    if (in->overrun)
        return ct_error(diags, "the module is cut short, in the block at byte %zu; copy or save it again",
                        start);
    g_autofree char *name = g_strndup((const char *)padded_name, NAME_BYTES);
    if (!is_block_name(name))
        return ct_error(diags,
                        "the module is damaged: no block starts at byte %zu; save it again from the tracker",
                        start);
    block.module->wants_dn |= g_strv_contains(LATER_BLOCKS, name);
    for (size_t i = 0; i < G_N_ELEMENTS(BLOCKS); i++) {
        if (g_str_equal(name, BLOCKS[i].name)) {
            check_range(&block, "its version", block.version, 1, 9);
            block.chip = BLOCKS[i].chip;
            BLOCKS[i].read(&block);
            seen[i] = true;
        }
    }
    g_autofree char *problem = block.problem;
    if (problem || block.in.overrun)
        return ct_error(diags, "the module is damaged: in its %s block, %s; save it again from the tracker",
                        name, problem ? problem : "the content ends early");
    return true;
}

// Some converters leave a stray byte before the end mark, which the trackers do not mind.
static bool is_end(ct_reader in) {
    if (ct_remaining(&in) < NAME_BYTES)
        while (ct_remaining(&in) > strlen("END") && in.bytes[in.pos] != 'E')
            in.pos++;
    return ct_accept(&in, "END");
}

// module = "Dn-"? "FamiTracker Module" version:i32 block* "END"
bool ft_read_binary(ft_module *module, ct_reader in, ct_diags *diags) {
    ft_block shared = {.module = module, .dn_header = ct_accept(&in, "Dn-")};
    ct_accept(&in, "FamiTracker Module");
    shared.file_version = ct_read_s32le(&in);
    if (!in.overrun && (shared.file_version < OLDEST_VERSION || shared.file_version > NEWEST_VERSION))
        return ct_error(
            diags,
            "module version 0x%04X is outside 0x%04X to 0x%04X; save it again from FamiTracker 0.4.6 or "
            "Dn-FamiTracker",
            shared.file_version, OLDEST_VERSION, NEWEST_VERSION);
    module->wants_dn = shared.dn_header || shared.file_version == NEWEST_VERSION;
    bool seen[G_N_ELEMENTS(BLOCKS)] = {false};
    while (!is_end(in))
        if (!read_block(shared, &in, seen, diags))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(BLOCKS); i++)
        if (BLOCKS[i].required && !seen[i])
            return ct_error(diags,
                            "the module is damaged: it has no %s block; save it again from the tracker",
                            BLOCKS[i].name);
    ft_module_lay_out(module);
    module->wants_dn |= may_be_later(&shared) && ft_has_later_features(module);
    return true;
}
