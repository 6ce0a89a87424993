// Reads the instruments, sequences and samples of a binary module. Expansion chips' instruments are kept
// as far as their sequences go, because Dn-FamiTracker plays those on 2A03 channels too.
#include "formats/famitracker/block.h"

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
    int count = ft_block_int(block, "an instrument's number of sequences", 0, FT_SEQUENCE_KINDS);
    for (int kind = 0; kind < count; kind++) {
        bool enabled = ct_read_u8(&block->in);
        int number = ft_block_byte(block, "a sequence's number", 0, FT_MAX_SEQUENCES - 1);
        (enabled ? instrument->sequences : instrument->unticked)[kind] =
            ft_module_sequence(block->module, instrument->chip, kind, number);
    }
}

// keys = key[72] in version 1, key[96] up to 6, then count:i32 (note:u8 key)[count]
// key = sample:u8 rate:u8 (v6+: load:i8)
static void read_keys(ft_block *block, ft_instrument *instrument) {
    bool sparse = block->version >= 7;
    int count = sparse ? ft_block_int(block, "the number of DPCM keys", 0, FT_NOTES) : FT_NOTES;
    for (int i = 0; i < (block->version == 1 ? 72 : count); i++) {
        ft_key *key = &instrument->keys[sparse ? ft_block_byte(block, "a DPCM key", 0, FT_NOTES - 1) : i];
        int sample = ct_read_u8(&block->in);
        key->sample = sample <= FT_MAX_SAMPLES ? sample : 0;
        key->rate = ct_read_u8(&block->in) & 0x8F;
        key->load = block->version >= 6 ? ct_read_s8(&block->in) : -1;
    }
}

// fds = wave:u8[64] modulation:u8[32] settings:i32[3] volume:sequence arpeggio:sequence (v3+: pitch:sequence)
// The earliest have no sequences, so the name's length and first letter follow at once.
static void read_fds(ft_block *block, ft_instrument *instrument, int number) {
    ct_take(&block->in, 64 + 32 + 3 * 4);
    ct_reader ahead = block->in;
    if ((uint32_t)ct_read_s32le(&ahead) < 256 && ct_read_u8(&ahead))
        return;
    for (int kind = FT_VOLUME; kind <= (block->version >= 3 ? FT_PITCH : FT_ARPEGGIO); kind++) {
        ft_sequence *sequence = ft_module_sequence(block->module, FT_FDS, kind, number);
        read_sequence(block, sequence, true);
        instrument->sequences[kind] = sequence;
    }
}

// n163 = slots wave_size:i32 wave_position:i32 (v8+: automatic:i32) waves:i32 samples:u8[waves][wave_size]
static void read_n163(ft_block *block, ft_instrument *instrument) {
    read_slots(block, instrument);
    size_t wave_size = ft_block_int(block, "an N163 wave's size", 0, 256);
    ct_take(&block->in, block->version >= 8 ? 8 : 4);
    ct_take(&block->in, wave_size * ft_block_int(block, "the number of N163 waves", 0, 256));
}

// INSTRUMENTS = count:i32 (number:i32 chip:u8 content name)[count]
void ft_read_instruments(ft_block *block) {
    int count = ft_block_int(block, "the number of instruments", 0, FT_MAX_INSTRUMENTS);
    for (; count > 0 && ft_block_ok(block); count--) {
        int number = ft_block_int(block, "an instrument's number", 0, FT_MAX_INSTRUMENTS - 1);
        ft_instrument *instrument = &block->module->instruments[number];
        *instrument = (ft_instrument){.chip = ft_block_byte(block, "an instrument's chip", FT_2A03, FT_5B)};
        switch (instrument->chip) {
        case FT_VRC7: ct_take(&block->in, 4 + 8); break;
        case FT_FDS: read_fds(block, instrument, number); break;
        case FT_N163: read_n163(block, instrument); break;
        default: read_slots(block, instrument);
        }
        if (instrument->chip == FT_2A03)
            read_keys(block, instrument);
        ft_block_skip_name(block);
    }
}

// runs = count:u8 (value:i8 repeats:i8)[count]; negative repeats loop back over that many runs.
// Version 1 does not say which kind a sequence is, and so does not keep values in that kind's range.
static void read_runs(ft_block *block, ft_sequence *sequence, int kind) {
    int starts[256], count = ct_read_u8(&block->in);
    int highest = block->version > 1 ? 0 : kind == FT_VOLUME ? 15 : kind == FT_DUTY ? 3 : 0;
    *sequence = (ft_sequence){.loop = -1, .release = -1};
    for (int run = 0; run < count; run++) {
        int value = ct_read_s8(&block->in), repeats = ct_read_s8(&block->in);
        starts[run] = sequence->count;
        if (repeats < 0)
            sequence->loop = starts[MAX(run + repeats, 0)];
        for (int i = 0; i <= repeats && sequence->count < FT_MAX_ITEMS; i++) {
            bool already_bent = i > 0 && (kind == FT_PITCH || kind == FT_HI_PITCH);
            sequence->items[sequence->count++] = (int8_t)(already_bent ? 0
                                                          : highest    ? CLAMP(value, 0, highest)
                                                                       : value);
        }
    }
}

static int read_sequence_number(ft_block *block) {
    return ft_block_int(block, "a sequence's number", 0, FT_MAX_SEQUENCES - 1);
}

static int read_sequence_kind(ft_block *block) {
    return ft_block_int(block, "a sequence's kind", 0, FT_SEQUENCE_KINDS - 1);
}

// old sequence = number:i32 (v2: kind:i32) runs; without a kind it can serve as any.
static void read_old_sequence(ft_block *block) {
    int number = read_sequence_number(block);
    int first = block->version == 1 ? 0 : read_sequence_kind(block);
    ct_reader start = block->in;
    for (int kind = first; kind <= (block->version == 1 ? FT_DUTY : first); kind++) {
        block->in = start;
        read_runs(block, ft_module_sequence(block->module, FT_2A03, kind, number), kind);
    }
}

static ft_chip chip_of_block(const char *name) {
    if (g_str_equal(name, "SEQUENCES"))
        return FT_2A03;
    return g_str_has_suffix(name, "VRC6") ? FT_VRC6 : g_str_has_suffix(name, "S5B") ? FT_5B : FT_N163;
}

// SEQUENCES = count:i32 (number:i32 kind:i32 sequence)[count] trailer
// Releases and modes are inside each sequence in version 4, and for the N163 and 5B. In version 5 the
// trailer has them for every number and kind, and from version 6 for the sequences listed.
void ft_read_sequences(ft_block *block) {
    ft_chip chip = chip_of_block(block->name);
    int version = chip == FT_N163 || chip == FT_5B ? 4 : block->version;
    ft_sequence *listed[FT_MAX_SEQUENCES * FT_SEQUENCE_KINDS];
    int count = ft_block_int(block, "the number of sequences", 0, G_N_ELEMENTS(listed));
    for (int i = 0; i < count; i++) {
        if (chip == FT_2A03 && version < 3) {
            read_old_sequence(block);
            continue;
        }
        int number = read_sequence_number(block);
        listed[i] = ft_module_sequence(block->module, chip, read_sequence_kind(block), number);
        read_sequence(block, listed[i], version == 4);
    }
    for (int number = 0; version == 5 && number < FT_MAX_SEQUENCES; number++)
        for (int kind = 0; kind < FT_SEQUENCE_KINDS; kind++)
            read_release_and_mode(block, ft_module_sequence(block->module, chip, kind, number));
    for (int i = 0; version >= 6 && i < count; i++)
        read_release_and_mode(block, listed[i]);
}

// DPCM SAMPLES = count:u8 (number:u8 name size:i32 bytes[size])[count]
void ft_read_samples(ft_block *block) {
    for (int count = ft_block_byte(block, "the number of samples", 0, FT_MAX_SAMPLES); count > 0; count--) {
        int number = ft_block_byte(block, "a sample's number", 0, FT_MAX_SAMPLES - 1);
        ft_block_skip_name(block);
        int size = ft_block_int(block, "a sample's size", 0, FT_MAX_SAMPLE_BYTES);
        const uint8_t *bytes = ct_take(&block->in, size);
        if (bytes)
            g_byte_array_append(g_byte_array_set_size(ft_module_sample(block->module, number), 0), bytes,
                                size);
    }
}
