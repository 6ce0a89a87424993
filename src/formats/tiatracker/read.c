// Reads a TIATracker song out of its JSON, and checks that every number is in range, so that play.c need not.
//
// song = {"version", "tvmode", "evenspeed", "oddspeed", ["globalspeed"], ["startpattern0"],
//         ["startpattern1"], "instruments", "percussion", "patterns", "channels"}
#include "formats/tiatracker/song.h"

enum { VERSION = 1, MAX_SPEED = 255, MAX_ROWS = 256, MAX_PATTERNS = 4096, MAX_SLIDE = CT_TIA_PITCHES - 1 };

static void read_values(ct_json_reader *in, int *values, int count, const json_t *source, const char *key,
                        int low, int high) {
    const json_t *list = ct_json_list(in, source, key, count, TT_MAX_ENVELOPE);
    for (int frame = 0; frame < count; frame++)
        values[frame] = ct_json_number(in, json_array_get(list, frame), key, low, high);
}

// instrument = {"waveform", "envelopeLength", "sustainStart", "releaseStart", "volumes", "frequencies"}
static void read_instrument(ct_json_reader *in, tt_envelope *instrument, const json_t *source) {
    int frames = ct_json_field(in, source, "envelopeLength", 2, TT_MAX_ENVELOPE);
    instrument->frames = frames;
    *instrument->tones = ct_json_field(in, source, "waveform", 0, TT_PAIRED_TONES);
    instrument->sustain = ct_json_field(in, source, "sustainStart", 0, frames - 2);
    instrument->release = ct_json_field(in, source, "releaseStart", instrument->sustain + 1, frames - 1);
    read_values(in, instrument->volumes, frames, source, "volumes", 0, CT_TIA_LOUDEST);
    read_values(in, instrument->pitches, frames, source, "frequencies", TT_LOWEST_OFFSET,
                -TT_LOWEST_OFFSET - 1);
}

// drum = {"envelopeLength", "overlay", "waveforms", "volumes", "frequencies"}
static void read_drum(ct_json_reader *in, tt_envelope *drum, const json_t *source) {
    drum->frames = ct_json_field(in, source, "envelopeLength", 1, TT_MAX_ENVELOPE);
    drum->overlay = json_is_true(json_object_get(source, "overlay"));
    read_values(in, drum->tones, drum->frames, source, "waveforms", 0, CT_TIA_TONES - 1);
    read_values(in, drum->volumes, drum->frames, source, "volumes", 0, CT_TIA_LOUDEST);
    read_values(in, drum->pitches, drum->frames, source, "frequencies", 0, CT_TIA_PITCHES - 1);
    // The export drops empty frames from the end, which brings an overlaid note forward.
    while (drum->frames && !drum->tones[drum->frames - 1] && !drum->volumes[drum->frames - 1])
        drum->frames--;
}

static void read_sounds(ct_json_reader *in, tt_song *song, const json_t *root) {
    const json_t *instruments = ct_json_list(in, root, "instruments", TT_INSTRUMENTS, TT_INSTRUMENTS);
    const json_t *drums = ct_json_list(in, root, "percussion", TT_DRUMS, TT_DRUMS);
    for (int number = 0; number < TT_INSTRUMENTS; number++) {
        ct_json_enter(in, "instrument %d", number + 1);
        read_instrument(in, &song->instruments[number], json_array_get(instruments, number));
    }
    for (int number = 0; number < TT_DRUMS; number++) {
        ct_json_enter(in, "percussion %d", number + 1);
        read_drum(in, &song->drums[number], json_array_get(drums, number));
    }
}

// row = {"type", "number", "value"}; the editor leaves anything in those that a type does not use.
static tt_row read_row(ct_json_reader *in, const json_t *source) {
    tt_row row = {.kind = ct_json_field(in, source, "type", TT_HOLD, TT_SLIDE)};
    if (row.kind == TT_NOTE || row.kind == TT_DRUM)
        row.number =
            ct_json_field(in, source, "number", 0, (row.kind == TT_NOTE ? TT_INSTRUMENTS : TT_DRUMS) - 1);
    if (row.kind == TT_NOTE)
        row.value = ct_json_field(in, source, "value", 0, 2 * CT_TIA_PITCHES - 1);
    if (row.kind == TT_SLIDE)
        row.value = ct_json_field(in, source, "value", -MAX_SLIDE, MAX_SLIDE);
    return row;
}

// The editor counts rows from 1, so a pattern starts with an odd one.
static void read_speeds(ct_json_reader *in, tt_pattern *pattern, const json_t *source) {
    pattern->speeds[0] = ct_json_field(in, source, "oddspeed", 1, MAX_SPEED);
    pattern->speeds[1] = ct_json_field(in, source, "evenspeed", 1, MAX_SPEED);
}

static void read_patterns(ct_json_reader *in, tt_song *song, const json_t *root) {
    bool own_speeds = json_is_false(json_object_get(root, "globalspeed"));
    tt_pattern pattern = {0};
    ct_json_enter(in, "the song");
    if (!own_speeds)
        read_speeds(in, &pattern, root);
    const json_t *patterns = ct_json_list(in, root, "patterns", 1, MAX_PATTERNS);
    for (size_t number = 0; number < json_array_size(patterns); number++) {
        const json_t *source = json_array_get(patterns, number);
        ct_json_enter(in, "pattern %zu", number);
        if (own_speeds)
            read_speeds(in, &pattern, source);
        const json_t *rows = ct_json_list(in, source, "notes", 1, MAX_ROWS);
        pattern.first_row = (int)song->rows->len;
        pattern.rows = (int)json_array_size(rows);
        g_array_append_val(song->patterns, pattern);
        for (int row = 0; row < pattern.rows; row++) {
            ct_json_enter(in, "pattern %zu, row %d", number, row + 1);
            g_array_append_vals(song->rows, (tt_row[]){read_row(in, json_array_get(rows, row))}, 1);
        }
    }
}

// channel = {"sequence": [{"patternindex", "gototarget"}]}
static void read_channel(ct_json_reader *in, tt_song *song, const json_t *root, int channel) {
    ct_json_enter(in, "channel %d", channel);
    const json_t *channels = ct_json_list(in, root, "channels", CT_TIA_CHANNELS, CT_TIA_CHANNELS);
    const json_t *sequence = ct_json_list(in, json_array_get(channels, channel), "sequence", 1, MAX_PATTERNS);
    int last = (int)json_array_size(sequence) - 1;
    song->starts[channel] =
        ct_json_field_or(in, root, channel ? "startpattern1" : "startpattern0", 0, last, 0);
    for (int number = 0; number <= last; number++) {
        const json_t *source = json_array_get(sequence, number);
        ct_json_enter(in, "channel %d, entry %d", channel, number);
        tt_entry entry;
        entry.pattern = ct_json_field(in, source, "patternindex", 0, (int)song->patterns->len - 1);
        entry.jump = ct_json_field_or(in, source, "gototarget", TT_NO_JUMP, last, TT_NO_JUMP);
        g_array_append_val(song->sequences[channel], entry);
    }
}

bool tt_read(tt_song *song, const json_t *root, ct_diags *diags) {
    ct_json_reader in = {diags, .program = "TIATracker"};
    const char *tv = ct_json_text(root, "tvmode");
    *song = (tt_song){.title = ct_json_text(root, "metaName"),
                      .author = ct_json_text(root, "metaAuthor"),
                      .region = g_ascii_strcasecmp(tv, "pal") == 0 ? CT_PAL : CT_NTSC,
                      .rows = g_array_new(false, false, sizeof(tt_row)),
                      .patterns = g_array_new(false, false, sizeof(tt_pattern))};
    if (song->region == CT_NTSC && g_ascii_strcasecmp(tv, "ntsc") != 0)
        return ct_error(diags, "\"tvmode\" takes \"pal\" or \"ntsc\"; mend it, or save the file again from "
                               "TIATracker");
    ct_json_field_or(&in, root, "version", 0, VERSION, VERSION);
    read_sounds(&in, song, root);
    read_patterns(&in, song, root);
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        song->sequences[channel] = g_array_new(false, false, sizeof(tt_entry));
        read_channel(&in, song, root, channel);
    }
    return !in.failed;
}

void tt_song_clear(tt_song *song) {
    g_clear_pointer(&song->rows, g_array_unref);
    g_clear_pointer(&song->patterns, g_array_unref);
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        g_clear_pointer(&song->sequences[channel], g_array_unref);
}
