// Reads the Atari's two inputs, which are both JSON, and are told apart by their keys. A TIATracker song has
// every number checked here, so that play.c need not. In a project of atari-sound-editor, each effect is
// simply a list of frames.
#include "formats/tiatracker/song.h"

#include <jansson.h>

// Parsed, JSON can take a hundred times its size.
enum { MAX_BYTES = 8 << 20 };

// ---- Checked values ----

// Only the first mistake is reported; after it, lists are empty and numbers are their lowest.
typedef struct {
    ct_diags *diags;
    const char *program; // that saves such files
    char where[96];      // what is being read, such as "pattern 3, row 12"
    bool failed;
} json_reader;

G_GNUC_PRINTF(2, 3) static void enter(json_reader *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_vsnprintf(in->where, sizeof in->where, format, args);
    va_end(args);
}

G_GNUC_PRINTF(2, 3) static void fail(json_reader *in, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    if (!in->failed)
        ct_error(in->diags, "%s%s%s; mend it, or save the file again from %s", in->where,
                 *in->where ? ": " : "", cause, in->program);
    in->failed = true;
}

// `value` may be NULL. `name` is its key.
static int get_number(json_reader *in, const json_t *value, const char *name, int low, int high) {
    double number = json_number_value(value);
    if (!json_is_number(value))
        fail(in, "\"%s\" %s; it takes %d to %d", name, value ? "is not a number" : "is missing", low, high);
    else if (number < low || number > high || number != (int)number)
        fail(in, "\"%s\" is %g, and takes the whole numbers %d to %d", name, number, low, high);
    return in->failed ? low : (int)number;
}

static int get_int(json_reader *in, const json_t *object, const char *key, int low, int high) {
    return get_number(in, json_object_get(object, key), key, low, high);
}

// The same for a key that may be absent.
static int get_int_or(json_reader *in, const json_t *object, const char *key, int low, int high, int usual) {
    return json_object_get(object, key) ? get_int(in, object, key, low, high) : usual;
}

// Returns NULL unless the key has a list of `least` to `most` items.
static const json_t *get_list(json_reader *in, const json_t *object, const char *key, int least, int most) {
    const json_t *list = json_object_get(object, key);
    size_t count = json_array_size(list);
    if (!json_is_array(list))
        fail(in, "the list \"%s\" is missing", key);
    else if (count < (size_t)least || count > (size_t)most)
        fail(in, "\"%s\" has %zu items, and takes %d to %d", key, count, least, most);
    return in->failed ? NULL : list;
}

static const char *get_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// ---- A TIATracker song ----

enum { VERSION = 1, MAX_SPEED = 255, MAX_ROWS = 256, MAX_PATTERNS = 4096, MAX_SLIDE = CT_TIA_PITCHES - 1 };

static void read_values(json_reader *in, int *values, int count, const json_t *source, const char *key,
                        int low, int high) {
    const json_t *list = get_list(in, source, key, count, TT_MAX_ENVELOPE);
    for (int frame = 0; frame < count; frame++)
        values[frame] = get_number(in, json_array_get(list, frame), key, low, high);
}

// instrument = {"waveform", "envelopeLength", "sustainStart", "releaseStart", "volumes", "frequencies"}
static void read_instrument(json_reader *in, tt_envelope *instrument, const json_t *source) {
    int frames = get_int(in, source, "envelopeLength", 2, TT_MAX_ENVELOPE);
    instrument->frames = frames;
    *instrument->tones = get_int(in, source, "waveform", 0, TT_PAIRED_TONES);
    instrument->sustain = get_int(in, source, "sustainStart", 0, frames - 2);
    instrument->release = get_int(in, source, "releaseStart", instrument->sustain + 1, frames - 1);
    read_values(in, instrument->volumes, frames, source, "volumes", 0, CT_TIA_LOUDEST);
    read_values(in, instrument->pitches, frames, source, "frequencies", TT_LOWEST_OFFSET,
                -TT_LOWEST_OFFSET - 1);
}

// drum = {"envelopeLength", "overlay", "waveforms", "volumes", "frequencies"}
static void read_drum(json_reader *in, tt_envelope *drum, const json_t *source) {
    drum->frames = get_int(in, source, "envelopeLength", 1, TT_MAX_ENVELOPE);
    drum->overlay = json_is_true(json_object_get(source, "overlay"));
    read_values(in, drum->tones, drum->frames, source, "waveforms", 0, CT_TIA_TONES - 1);
    read_values(in, drum->volumes, drum->frames, source, "volumes", 0, CT_TIA_LOUDEST);
    read_values(in, drum->pitches, drum->frames, source, "frequencies", 0, CT_TIA_PITCHES - 1);
    // The export drops empty frames from the end, which brings an overlaid note forward.
    while (drum->frames && !drum->tones[drum->frames - 1] && !drum->volumes[drum->frames - 1])
        drum->frames--;
}

static void read_sounds(json_reader *in, tt_song *song, const json_t *root) {
    const json_t *instruments = get_list(in, root, "instruments", TT_INSTRUMENTS, TT_INSTRUMENTS);
    const json_t *drums = get_list(in, root, "percussion", TT_DRUMS, TT_DRUMS);
    for (int number = 0; number < TT_INSTRUMENTS; number++) {
        enter(in, "instrument %d", number + 1);
        read_instrument(in, &song->instruments[number], json_array_get(instruments, number));
    }
    for (int number = 0; number < TT_DRUMS; number++) {
        enter(in, "percussion %d", number + 1);
        read_drum(in, &song->drums[number], json_array_get(drums, number));
    }
}

// row = {"type", "number", "value"}; the editor leaves anything in those that a type does not use.
static tt_row read_row(json_reader *in, const json_t *source) {
    tt_row row = {.kind = get_int(in, source, "type", TT_HOLD, TT_SLIDE)};
    if (row.kind == TT_NOTE || row.kind == TT_DRUM)
        row.number = get_int(in, source, "number", 0, (row.kind == TT_NOTE ? TT_INSTRUMENTS : TT_DRUMS) - 1);
    if (row.kind == TT_NOTE)
        row.value = get_int(in, source, "value", 0, 2 * CT_TIA_PITCHES - 1);
    if (row.kind == TT_SLIDE)
        row.value = get_int(in, source, "value", -MAX_SLIDE, MAX_SLIDE);
    return row;
}

// The editor counts rows from 1, so a pattern starts with an odd one.
static void read_speeds(json_reader *in, tt_pattern *pattern, const json_t *source) {
    pattern->speeds[0] = get_int(in, source, "oddspeed", 1, MAX_SPEED);
    pattern->speeds[1] = get_int(in, source, "evenspeed", 1, MAX_SPEED);
}

static void read_patterns(json_reader *in, tt_song *song, const json_t *root) {
    bool own_speeds = json_is_false(json_object_get(root, "globalspeed"));
    tt_pattern pattern = {0};
    enter(in, "the song");
    if (!own_speeds)
        read_speeds(in, &pattern, root);
    const json_t *patterns = get_list(in, root, "patterns", 1, MAX_PATTERNS);
    for (size_t number = 0; number < json_array_size(patterns); number++) {
        const json_t *source = json_array_get(patterns, number);
        enter(in, "pattern %zu", number);
        if (own_speeds)
            read_speeds(in, &pattern, source);
        const json_t *rows = get_list(in, source, "notes", 1, MAX_ROWS);
        pattern.first_row = (int)song->rows->len;
        pattern.rows = (int)json_array_size(rows);
        g_array_append_val(song->patterns, pattern);
        for (int row = 0; row < pattern.rows; row++) {
            enter(in, "pattern %zu, row %d", number, row + 1);
            g_array_append_vals(song->rows, (tt_row[]){read_row(in, json_array_get(rows, row))}, 1);
        }
    }
}

// channel = {"sequence": [{"patternindex", "gototarget"}]}
static void read_channel(json_reader *in, tt_song *song, const json_t *root, int channel) {
    enter(in, "channel %d", channel);
    const json_t *channels = get_list(in, root, "channels", CT_TIA_CHANNELS, CT_TIA_CHANNELS);
    const json_t *sequence = get_list(in, json_array_get(channels, channel), "sequence", 1, MAX_PATTERNS);
    int last = (int)json_array_size(sequence) - 1;
    song->starts[channel] = get_int_or(in, root, channel ? "startpattern1" : "startpattern0", 0, last, 0);
    for (int number = 0; number <= last; number++) {
        const json_t *source = json_array_get(sequence, number);
        enter(in, "channel %d, entry %d", channel, number);
        tt_entry entry;
        entry.pattern = get_int(in, source, "patternindex", 0, (int)song->patterns->len - 1);
        entry.jump = get_int_or(in, source, "gototarget", TT_NO_JUMP, last, TT_NO_JUMP);
        g_array_append_val(song->sequences[channel], entry);
    }
}

// song = {"version", "tvmode", "evenspeed", "oddspeed", ["globalspeed"], ["startpattern0"],
//         ["startpattern1"], "instruments", "percussion", "patterns", "channels"}
static bool read_tiatracker(const ct_input *input, const json_t *root) {
    json_reader in = {input->diags, .program = "TIATracker"};
    int region = ct_find_word(get_text(root, "tvmode"), CT_REGION_KEYS);
    if (region != CT_NTSC && region != CT_PAL)
        fail(&in, "\"tvmode\" takes \"pal\" or \"ntsc\"");
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(tt_row));
    g_autoptr(GArray) patterns = g_array_new(false, false, sizeof(tt_pattern));
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(tt_entry));
    g_autoptr(GArray) right = g_array_new(false, false, sizeof(tt_entry));
    tt_song song = {get_text(root, "metaName"), get_text(root, "metaAuthor"), region, .rows = rows,
                    .patterns = patterns,       .sequences = {left, right}};
    get_int_or(&in, root, "version", 0, VERSION, VERSION);
    read_sounds(&in, &song, root);
    read_patterns(&in, &song, root);
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        read_channel(&in, &song, root, channel);
    return !in.failed && tt_play(input, &song);
}

// ---- A project of atari-sound-editor ----

static void read_frames(json_reader *in, ct_song *effect, const json_t *source) {
    enter(in, "effect %d", effect->track);
    const json_t *frames = get_list(in, source, "tones", 0, CT_MAX_SONG_SECONDS * effect->rate_hz);
    for (size_t number = 0; number < json_array_size(frames); number++) {
        const json_t *frame = json_array_get(frames, number);
        enter(in, "effect %d, tone %zu", effect->track, number + 1);
        int tone = get_int(in, frame, "control", 0, CT_TIA_TONES - 1);
        int pitch = get_int(in, frame, "frequency", 0, CT_TIA_PITCHES - 1);
        ct_cell cells[CT_TIA_CHANNELS] = {
            ct_tia_cell(tone, pitch, get_int(in, frame, "volume", 0, CT_TIA_LOUDEST))};
        ct_timeline_append(&effect->timeline, cells, (ct_position){0});
    }
    ct_timeline_append(&effect->timeline, (ct_cell[CT_TIA_CHANNELS]){{0}}, (ct_position){0});
}

// project = {"gameName", "soundEffects": [{"name", "tones": [{"control", "frequency", "volume"}]}]}
static bool read_sound_editor(const ct_input *input, const json_t *root) {
    json_reader in = {input->diags, .program = "atari-sound-editor"};
    const json_t *effects = get_list(&in, root, "soundEffects", 1, CT_MAX_SONGS);
    if (!effects || !ct_import_has_track(input->options, (int)json_array_size(effects), input->diags))
        return false;
    ct_soundtrack_adopt(input->soundtrack, CT_NTSC, ct_region_rate_hz(CT_NTSC),
                        (ct_credits){.title = get_text(root, "gameName")});
    for (int track = 1; !in.failed && track <= (int)json_array_size(effects); track++) {
        if (!ct_input_wants_track(input, track))
            continue;
        const json_t *source = json_array_get(effects, track - 1);
        ct_song *effect = ct_input_add_track(input, &ct_tia_chip, true, get_text(source, "name"), track);
        if (!effect)
            return false;
        effect->engine = in.program;
        effect->rate_hz = ct_region_rate_hz(CT_NTSC);
        read_frames(&in, effect, source);
    }
    return !in.failed;
}

// ---- The file ----

static bool is_json(const char *file, ct_reader in) {
    ct_skip_byte_order_mark(&in);
    int first = ' ';
    while (g_ascii_isspace(first))
        first = ct_read_u8(&in);
    return first == '{' || ct_has_suffix(file, ".ttt");
}

static bool read_json(const ct_input *input) {
    ct_reader in = input->content;
    ct_diags *diags = input->diags;
    if (in.size > MAX_BYTES)
        return ct_error(diags,
                        "the JSON is larger than %d MB, more than any song; check that it is the right file",
                        MAX_BYTES >> 20);
    ct_skip_byte_order_mark(&in);
    json_error_t error;
    json_auto_t *root = json_loadb((const char *)in.bytes + in.pos, ct_remaining(&in), 0, &error);
    if (!root) {
        g_autofree char *cause = NULL;
        ct_set_text(&cause, error.text);
        return ct_error(diags, "line %d: this is not whole JSON in UTF-8 (%s); save it again from its editor",
                        error.line, cause);
    }
    if (json_object_get(root, "soundEffects"))
        return read_sound_editor(input, root);
    if (json_object_get(root, "patterns") || json_object_get(root, "channels"))
        return read_tiatracker(input, root);
    return ct_error(diags, "this JSON has neither \"patterns\" nor \"soundEffects\"; give a TIATracker song "
                           "(.ttt) or a project of atari-sound-editor");
}

const ct_file_format ct_tiatracker_format = {
    "a .ttt, atari-sound-editor's JSON", {".ttt", ".json"}, .recognise = is_json, .read = read_json};
