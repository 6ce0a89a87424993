// Reads a binary module: the container, and the blocks that hold settings for the whole module.
#include "formats/famitracker/block.h"

#include "chips/apu/apu.h"
#include "formats/famitracker/origin.h"

enum {
    OLDEST_VERSION = 0x0200,
    NEWEST_VERSION = 0x0450,
    NAME_BYTES = 16,
    N163_BIT = 16,
    OLD_TEMPO_SPLIT = 21,
    ORDERS_OF_046 = 128 // and as many patterns
};

static const char SIGNATURE[] = "FamiTracker Module";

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
    track->speed = value < 20 ? value : 6;
    track->tempo = value < 20 ? ct_region_rate_hz(module->region) * 5 / 2 : value;
}

// rate = hz:i32 before version 7; then kind:i32 microseconds:i32, where only kind 1 is a custom rate.
static int read_rate_hz(ft_block *block) {
    if (block->version < 7)
        return ft_block_int(block, "the engine rate", 0, FT_MAX_RATE_HZ);
    int kind = ct_read_s32le(&block->in), period_us = ft_block_int(block, "the engine period", 0, UINT16_MAX);
    if (kind != 1 || !period_us)
        return 0;
    return ft_block_check(block, "the engine rate", (1000000 + period_us / 2) / period_us, 1, FT_MAX_RATE_HZ);
}

// PARAMS = (v1: speed:i32 | chips:u8) channels:i32 machine:i32 rate (v3+: vibrato:i32) (v9+: sweep_reset:i32)
//          (v4-6: highlights:i32[2]) (v5+ with N163: channels:i32) (v6+: split:i32) (v8: TUNING)
static void read_params(ft_block *block) {
    ft_module *module = block->module;
    ct_reader *in = &block->in;
    int version = block->version;
    int speed = version == 1 ? ft_block_int(block, "the speed", 0, 255) : 0;
    int chips = version == 1 ? 0 : ct_read_u8(in);
    module->channels = ft_block_int(block, "the number of channels", CT_APU_CHANNELS, FT_MAX_CHANNELS);
    module->expansion = module->channels == CT_APU_CHANNELS ? 0 : chips;
    module->region = ct_read_s32le(in) == 1 ? CT_PAL : CT_NTSC;
    module->rate_hz = read_rate_hz(block);
    module->old_vibrato = version < 3 || ct_read_s32le(in) == 0;
    ct_take(in, version >= 9 ? 4 : version >= 4 && version <= 6 ? 8 : 0);
    ct_take(in, version >= 5 && module->expansion & N163_BIT ? 4 : 0);
    module->tempo_split = version >= 6 ? ft_block_int(block, "the tempo split", 0, 255) : OLD_TEMPO_SPLIT;
    if (version == 8) {
        module->tuning_cents = 100 * ct_read_s8(in);
        module->tuning_cents += ct_read_s8(in);
    }
    if (version == 1)
        set_speed_or_tempo(module, ft_module_track(module, 0),
                           speed + (block->file_version == 0x200 && speed < 20));
}

// INFO = title:u8[32] author:u8[32] copyright:u8[32]
static void read_info(ft_block *block) {
    char **fields[] = {&block->module->title, &block->module->author, &block->module->copyright};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        set_latin1_text(fields[i], ct_take(&block->in, 32), 32);
}

// HEADER = (v2+: last_track:u8) (v3+: title:string a track) (a channel: id:u8 (extra_columns:u8 a track))
static void read_header(ft_block *block) {
    ft_module *module = block->module;
    ft_module_track(module,
                    block->version >= 2 ? ft_block_byte(block, "the last track", 0, FT_MAX_TRACKS - 1) : 0);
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
                1 + ft_block_byte(block, "a channel's extra effect columns", 0, FT_MAX_EFFECTS - 1);
    }
}

// FRAMES = a track: count:i32 (v1: channels:i32 | speed:i32 (v3+: tempo:i32) rows:i32)
//          patterns:u8[count][channels]
static void read_orders(ft_block *block) {
    ft_module *module = block->module;
    ft_module_track(module, 0);
    for (int number = 0; number < module->track_count; number++) {
        ft_track *track = module->tracks[number];
        track->order_count = ft_block_int(block, "a track's number of frames", 1, FT_MAX_ORDERS);
        if (block->version == 1) {
            module->channels =
                ft_block_int(block, "the number of channels", CT_APU_CHANNELS, FT_MAX_CHANNELS);
        } else {
            track->speed = ft_block_int(block, "a track's speed", 0, 255);
            if (block->version == 2)
                set_speed_or_tempo(module, track, track->speed);
            else
                track->tempo = ft_block_int(block, "a track's tempo", 0, 255);
            track->rows = ft_block_int(block, "a track's number of rows", 1, FT_MAX_ROWS);
        }
        int highest = track->order_count - 1;
        for (int order = 0; order < track->order_count; order++) {
            for (int channel = 0; channel < module->channels; channel++) {
                track->orders[order][channel] = ct_read_u8(&block->in);
                highest = MAX(highest, track->orders[order][channel]);
            }
        }
        module->wants_dn |= highest >= ORDERS_OF_046 && ft_may_be_later(block);
    }
}

// GROOVES = count:u8 (number:u8 steps:u8 speeds:u8[steps])[count] tracks:u8 uses_groove:u8[tracks]
static void read_grooves(ft_block *block) {
    ft_module *module = block->module;
    for (int count = ft_block_byte(block, "the number of grooves", 0, FT_MAX_GROOVES); count > 0; count--) {
        ft_groove *groove =
            &module->grooves[ft_block_byte(block, "a groove's number", 0, FT_MAX_GROOVES - 1)];
        groove->count = ft_block_byte(block, "a groove's length", 1, FT_MAX_GROOVE_STEPS);
        for (int step = 0; step < groove->count; step++)
            groove->speeds[step] = ft_block_byte(block, "a groove's speed", 1, 255);
    }
    int tracks = ct_read_u8(&block->in);
    for (int number = 0; number < MIN(tracks, module->track_count); number++)
        module->tracks[number]->speed_is_groove = ct_read_u8(&block->in) == 1;
}

// TUNING = semitones:i8 cents:i8
static void read_tuning(ft_block *block) {
    int semitones = ft_block_check(block, "the tuning in semitones", ct_read_s8(&block->in), -12, 12);
    int cents = ft_block_check(block, "the tuning in cents", ct_read_s8(&block->in), -100, 100);
    block->module->tuning_cents = 100 * semitones + cents;
}

// PARAMS_EXTRA = linear_pitch:i32 (v2+: TUNING)
static void read_extra_params(ft_block *block) {
    block->module->linear_pitch = ct_read_s32le(&block->in) != 0;
    if (block->version >= 2)
        read_tuning(block);
}

// DETUNETABLES = count:u8 (table:u8 notes:u8 (note:u8 offset:i32)[notes])[count]; tables 0 and 1 are the
// 2A03's.
static void read_detune(ft_block *block) {
    for (int count = ft_block_byte(block, "the number of detune tables", 0, 6); count > 0; count--) {
        int table = ft_block_byte(block, "a detune table's number", 0, 5);
        for (int notes = ft_block_byte(block, "a detune table's length", 0, FT_NOTES); notes > 0; notes--) {
            int note = ft_block_byte(block, "a detuned note", 0, FT_NOTES - 1);
            int offset = ft_block_int(block, "a detune offset", INT16_MIN, INT16_MAX);
            if (table <= CT_PAL)
                block->module->detune[table][note] = offset;
        }
    }
}

static const struct {
    const char *name;
    void (*read)(ft_block *);
    bool required;
} BLOCKS[] = {
    {"PARAMS", read_params, true},
    {"INFO", read_info, false},
    {"HEADER", read_header, false},
    {"INSTRUMENTS", ft_read_instruments, false},
    {"SEQUENCES", ft_read_sequences, false},
    {"SEQUENCES_VRC6", ft_read_sequences, false},
    {"SEQUENCES_N106", ft_read_sequences, false},
    {"SEQUENCES_N163", ft_read_sequences, false},
    {"SEQUENCES_S5B", ft_read_sequences, false},
    {"FRAMES", read_orders, true},
    {"PATTERNS", ft_read_patterns, false},
    {"DPCM SAMPLES", ft_read_samples, false},
    {"GROOVES", read_grooves, false},
    {"TUNING", read_tuning, false},
    {"PARAMS_EXTRA", read_extra_params, false},
    {"DETUNETABLES", read_detune, false},
};

// FamiTracker 0.4.6 writes none of these.
static const char *const LATER_BLOCKS[] = {"GROOVES",   "TUNING", "PARAMS_EXTRA", "DETUNETABLES",
                                           "BOOKMARKS", "JSON",   "PARAMS_EMU",   NULL};

// Blocks that do not touch the sound (comments, bookmarks, mixing), and those of later trackers.
static bool is_block_name(const char *name) {
    return *name && strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") == strlen(name);
}

// block = name:u8[16] version:i32 size:i32 content[size]
static bool read_block(ft_block block, ct_reader *in, bool *seen, ct_diags *diags) {
    size_t start = in->pos;
    const uint8_t *padded_name = ct_take(in, NAME_BYTES);
    block.version = ct_read_s32le(in);
    block.in.size = (uint32_t)ct_read_s32le(in);
    block.in.bytes = ct_take(in, block.in.size);
    if (in->overrun)
        return ct_error(diags, "the module is cut short, in the block at byte %zu; copy or save it again",
                        start);
    g_autofree char *name = g_strndup((const char *)padded_name, NAME_BYTES);
    if (!is_block_name(name))
        return ct_error(diags,
                        "the module is damaged: no block starts at byte %zu; save it again from the tracker",
                        start);
    block.name = name;
    block.module->wants_dn |= g_strv_contains(LATER_BLOCKS, name);
    for (size_t i = 0; i < G_N_ELEMENTS(BLOCKS); i++) {
        if (g_str_equal(name, BLOCKS[i].name)) {
            ft_block_check(&block, "its version", block.version, 1, 9);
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

bool ft_is_binary(ct_reader in) {
    ct_accept(&in, "Dn-");
    return ct_accept(&in, SIGNATURE);
}

// module = "Dn-"? "FamiTracker Module" version:i32 block* "END"
bool ft_read_binary(ft_module *module, ct_reader in, ct_diags *diags) {
    ft_block shared = {.module = module, .dn_header = ct_accept(&in, "Dn-")};
    ct_accept(&in, SIGNATURE);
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
    module->wants_dn |= ft_may_be_later(&shared) && ft_has_later_features(module);
    return true;
}
