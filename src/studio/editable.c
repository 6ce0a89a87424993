// Describes chips and effects for the page's effect editor, from each chip's ct_chip_editor.
#include "song/editor.h"
#include "studio/describe.h"

// More than the editor lets an effect grow to (web/effect.js), since a loop may be built as several passes.
enum { LONGEST_EDITED_FRAMES = 1 << 15 };

// What a step does with the key or the waveform.
enum { GOES_ON, RESTARTS, IS_RELEASED };

static json_t *describe_timbre(const ct_chip *chip, ct_editor_timbre timbre) {
    json_t *words = json_array();
    for (const char *const *word = timbre.pitch_words; word && *word; word++)
        json_array_append_new(words, json_string(*word));
    return json_pack("{ss si si si si si sb ss? so si so?}", "name", timbre.name, "min_pitch",
                     timbre.min_pitch, "max_pitch", timbre.max_pitch, "divider", timbre.divider,
                     "pitch_offset", timbre.pitch_offset, "min_note_pitch", timbre.min_note_pitch,
                     "pitch_rises", timbre.pitch_rises, "value", timbre.value, "pitch_words", words,
                     "number_bits", timbre.number_bits, "patch",
                     timbre.patch ? ct_describe_patch(chip, timbre.patch) : NULL);
}

static json_t *describe_lane(const ct_chip *chip, int number) {
    const ct_editor_lane *lane = &chip->editor->lanes[number];
    int bits = chip->voices[number].level_bits;
    json_t *timbres = json_array();
    for (int timbre = 0; timbre < lane->timbre_count; timbre++)
        json_array_append_new(timbres, describe_timbre(chip, chip->editor->timbre(number, timbre)));
    int max_volume = bits ? (1 << bits) - 1 : CT_EDITOR_FIXED_VOLUME;
    return json_pack("{ss sb si so ss? ss? ss? ss? ss? ss?}", "column", lane->column, "has_volume", bits > 0,
                     "max_volume", chip->editor->max_volume ? chip->editor->max_volume : max_volume,
                     "timbres", timbres, "timbre_setting", lane->timbre_setting, "restart_on",
                     lane->restart_on, "restart_off", lane->restart_off, "each_step", lane->each_step,
                     "release_on", lane->release_on, "release_off", lane->release_off);
}

static json_t *describe_ramp(const ct_editor_ramp *ramp) {
    return json_pack("{si si si s[ii] s[ii]}", "steps", ramp->steps, "frames_each", ramp->frames_each,
                     "timbre", ramp->timbre, "volumes", ramp->volumes[0], ramp->volumes[1], "pitches",
                     ramp->pitches[0], ramp->pitches[1]);
}

static json_t *describe_chip(const ct_chip *chip) {
    const ct_chip_editor *editor = chip->editor;
    json_t *lanes = json_array(), *presets = json_array(), *targets = json_array(), *clocks = json_object();
    for (int lane = 0; lane < editor->lane_count; lane++)
        json_array_append_new(lanes, describe_lane(chip, lane));
    for (const ct_editor_preset *preset = editor->presets; preset->name; preset++)
        json_array_append_new(presets,
                              json_pack("{ss si s[oo]}", "name", preset->name, "voice", preset->lane, "ramps",
                                        describe_ramp(&preset->ramps[0]), describe_ramp(&preset->ramps[1])));
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        if (ct_target_has_chip(*target, chip))
            json_array_append_new(targets, json_string((*target)->name));
    for (ct_region region = CT_NTSC; region < CT_REGIONS; region++)
        json_object_set_new(clocks, CT_REGION_KEYS[region], json_integer(editor->clock_hz(region)));
    return json_pack("{ss ss so so so so si ss? si ss? so?}", "key", chip->key, "label", editor->label,
                     "targets", targets, "clocks", clocks, "voices", lanes, "presets", presets,
                     "octave_shift", editor->octave_shift, "grid_title", editor->grid_title, "grid_timbre",
                     editor->grid_timbre, "usual_timing", editor->usual_timing, "patch_fields",
                     ct_describe_patch_fields(chip));
}

json_t *ct_describe_chips(void) {
    json_t *chips = json_array();
    for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++)
        if ((*chip)->editor)
            json_array_append_new(chips, describe_chip(*chip));
    return chips;
}

// An effect on its way to the editor.
typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_chip *chip;
    json_t *patches;       // its own,
    GArray *patch_numbers; // and their numbers in the soundtrack
} reader;

// Returns the patch's place among the effect's own, or -1 if the editor cannot hold it.
static int take_patch(const reader *r, int number) {
    for (guint i = 0; i < r->patch_numbers->len; i++)
        if (g_array_index(r->patch_numbers, int, i) == number)
            return (int)i;
    json_t *patch = ct_describe_patch(r->chip, g_bytes_get_data(r->soundtrack->patches->pdata[number], NULL));
    if (!patch)
        return -1;
    json_array_append_new(r->patches, patch);
    g_array_append_val(r->patch_numbers, number);
    return (int)r->patch_numbers->len - 1;
}

// Appends four numbers: the volume, the pitch, the timbre, and what is done with the key. Returns false if
// those cannot say what the cell does.
static bool append_step(const reader *r, json_t *steps, const ct_cell *cell, int lane) {
    const ct_chip_editor *editor = r->chip->editor;
    int timbres = editor->lanes[lane].timbre_count;
    ct_editor_step step = {cell->level, cell->pitch, .timbre = cell->unit};
    if (editor->read_step)
        editor->read_step(cell, lane, &step);
    if (cell->patch && editor->patch_timbre && step.volume && step.timbre < timbres)
        step.timbre += editor->patch_timbre(r->soundtrack->patches->pdata[cell->patch]);
    bool restarts = step.volume && cell->flags & CT_RESTART;
    if (step.timbre >= timbres || (cell->flags & CT_SHAPED && !editor->lanes[lane].release_on) ||
        (restarts && step.is_released))
        return false;
    if (step.timbre == CT_EDITOR_OWN_PATCH) {
        int own = take_patch(r, cell->patch);
        if (own < 0)
            return false;
        step.timbre = timbres + own;
    }
    int key = restarts ? RESTARTS : GOES_ON;
    ct_json_append_ints(
        steps, (int[]){step.volume, step.pitch, step.timbre, step.is_released ? IS_RELEASED : key}, 4);
    return true;
}

// Returns a flat list of steps for each of the chip's lanes; or NULL if the effect is shaped by the hardware,
// or uses a voice that has no lane or a timbre that its lane lacks.
static json_t *steps_of(const reader *r, const ct_song *effect, int frames) {
    json_auto_t *lanes = json_array();
    for (int voice = 0; voice < effect->timeline.voices; voice++) {
        int lane = effect->voices[voice].channel;
        bool has_lane = effect->voices[voice].chip == r->chip && lane < r->chip->editor->lane_count;
        if (has_lane)
            json_array_append_new(lanes, json_array());
        for (int frame = 0; frame < frames; frame++) {
            const ct_cell *cell = ct_timeline_cell(&effect->timeline, frame, voice);
            if (has_lane ? !append_step(r, json_array_get(lanes, lane), cell, lane) : cell->flags)
                return NULL;
        }
    }
    return json_incref(lanes);
}

// A flat list with two numbers for each row of a score that the effect plays: its first frame, and its line.
static json_t *lines_of(const ct_timeline *timeline, int frames) {
    json_t *lines = json_array();
    for (int frame = 0, last = 0; frame < frames; frame++) {
        int line = ct_timeline_position(timeline, frame).line;
        if (line != last)
            ct_json_append_ints(lines, (int[]){frame, line}, 2);
        last = line;
    }
    return lines;
}

// The effect is edited on the first of its chips whose lanes can hold all that it does. The fingerprint lets
// a save tell whether the effect is still the one that was opened.
json_t *ct_describe_editable(const ct_soundtrack *soundtrack, const ct_song *effect) {
    const ct_timeline *timeline = &effect->timeline;
    // The last frame of an effect that ends is the silence after it.
    int frames = ct_timeline_frames(timeline) - (timeline->loops ? 0 : 1);
    const ct_song_chip *chip = effect->chips[0];
    json_t *steps = NULL, *patches = json_array();
    for (int i = 0; !steps && i < effect->chip_count && frames <= LONGEST_EDITED_FRAMES; i++) {
        chip = effect->chips[i];
        g_autoptr(GArray) numbers = CT_ARRAY_OF(int);
        json_array_clear(patches);
        if (chip->kind->editor)
            steps = steps_of(&(reader){soundtrack, chip->kind, patches, numbers}, effect, frames);
    }
    const ct_chip_editor *editor = chip->kind->editor;
    json_t *all =
        json_pack("{ss si ss so? so so? s{ss si si ss?}}", "name", effect->name, "own_priority",
                  effect->priority, "chip", chip->kind->key, "steps", steps, "patches", patches, "loop_start",
                  timeline->loops ? json_integer(timeline->loop_start) : NULL, "timing", "region",
                  CT_REGION_KEYS[effect->region], "rate", effect->rate_hz, "clock", chip->clock_hz, "own",
                  editor && editor->own_timing ? editor->own_timing(effect) : NULL);
    g_autofree char *text = json_dumps(all, JSON_COMPACT);
    g_autofree char *fingerprint = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    json_object_set_new(all, "fingerprint", json_string(fingerprint));
    json_object_set_new(all, "lines", lines_of(timeline, steps ? frames : 0));
    return all;
}
