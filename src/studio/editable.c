// Describes chips and effects for the page's effect editor, from each chip's ct_chip_editor.
#include "song/editor.h"
#include "studio/describe.h"

// As in web/effect.js.
enum { LONGEST_EDITED_FRAMES = 1024 };

static json_t *describe_timbre(ct_editor_timbre timbre) {
    json_t *words = json_array();
    for (const char *const *word = timbre.pitch_words; word && *word; word++)
        json_array_append_new(words, json_string(*word));
    return json_pack("{ss si si si si si sb ss? so}", "name", timbre.name, "min_pitch", timbre.min_pitch,
                     "max_pitch", timbre.max_pitch, "divider", timbre.divider, "pitch_offset",
                     timbre.pitch_offset, "min_note_pitch", timbre.min_note_pitch, "pitch_rises",
                     timbre.pitch_rises, "value", timbre.value, "pitch_words", words);
}

static json_t *describe_lane(const ct_chip *chip, int number) {
    const ct_editor_lane *lane = &chip->editor->lanes[number];
    int bits = chip->voices[number].level_bits;
    json_t *timbres = json_array();
    for (int timbre = 0; timbre < lane->timbre_count; timbre++)
        json_array_append_new(timbres, describe_timbre(chip->editor->timbre(number, timbre)));
    int max_volume = bits ? (1 << bits) - 1 : CT_EDITOR_FIXED_VOLUME;
    return json_pack("{ss sb si so ss? ss? ss? ss?}", "column", lane->column, "has_volume", bits > 0,
                     "max_volume", chip->editor->max_volume ? chip->editor->max_volume : max_volume,
                     "timbres", timbres, "timbre_setting", lane->timbre_setting, "restart_on",
                     lane->restart_on, "restart_off", lane->restart_off, "each_step", lane->each_step);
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
    return json_pack("{ss ss so so so so si ss? si ss?}", "key", chip->key, "label", editor->label, "targets",
                     targets, "clocks", clocks, "voices", lanes, "presets", presets, "octave_shift",
                     editor->octave_shift, "grid_title", editor->grid_title, "grid_timbre",
                     editor->grid_timbre, "usual_timing", editor->usual_timing);
}

json_t *ct_describe_chips(void) {
    json_t *chips = json_array();
    for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++)
        if ((*chip)->editor)
            json_array_append_new(chips, describe_chip(*chip));
    return chips;
}

// Returns a flat list for each of the chip's lanes, with four numbers a frame: the volume, the pitch, the
// timbre, and 1 for a restart. Returns NULL if the effect does what those cannot say: if it is shaped by the
// hardware, or uses a voice that has no lane or a timbre that its lane lacks.
static json_t *steps_of(const ct_soundtrack *soundtrack, const ct_song *effect, const ct_chip *chip,
                        int frames) {
    json_auto_t *lanes = json_array();
    for (int voice = 0; voice < effect->timeline.voices; voice++) {
        int lane = effect->voices[voice].channel;
        bool has_lane = effect->voices[voice].chip == chip && lane < chip->editor->lane_count;
        if (has_lane)
            json_array_append_new(lanes, json_array());
        for (int frame = 0; frame < frames; frame++) {
            const ct_cell *cell = ct_timeline_cell(&effect->timeline, frame, voice);
            if (cell->flags & CT_SHAPED || (cell->flags && !has_lane))
                return NULL;
            if (!has_lane)
                continue;
            ct_editor_step step = {cell->level, cell->pitch, .timbre = cell->unit};
            if (chip->editor->read_step)
                chip->editor->read_step(cell, lane, &step);
            if (cell->patch && chip->editor->patch_timbre)
                step.timbre += chip->editor->patch_timbre(soundtrack->patches->pdata[cell->patch]);
            if (step.timbre >= chip->editor->lanes[lane].timbre_count)
                return NULL;
            int numbers[] = {step.volume, step.pitch, step.timbre, cell->flags & CT_RESTART ? 1 : 0};
            ct_json_append_ints(json_array_get(lanes, lane), numbers, G_N_ELEMENTS(numbers));
        }
    }
    return json_incref(lanes);
}

// The effect is edited on the first of its chips whose lanes can hold all that it does. The fingerprint lets
// a save tell whether the effect is still the one that was opened.
json_t *ct_describe_editable(const ct_soundtrack *soundtrack, const ct_song *effect) {
    const ct_timeline *timeline = &effect->timeline;
    // The last frame of an effect that ends is the silence after it.
    int frames = ct_timeline_frames(timeline) - (timeline->loops ? 0 : 1);
    const ct_song_chip *chip = effect->chips[0];
    json_t *steps = NULL;
    for (int i = 0; !steps && i < effect->chip_count && frames <= LONGEST_EDITED_FRAMES; i++) {
        chip = effect->chips[i];
        steps = chip->kind->editor ? steps_of(soundtrack, effect, chip->kind, frames) : NULL;
    }
    const ct_chip_editor *editor = chip->kind->editor;
    json_t *all = json_pack("{ss si ss so? so? s{ss si si ss?}}", "name", effect->name, "own_priority",
                            effect->priority, "chip", chip->kind->key, "steps", steps, "loop_start",
                            timeline->loops ? json_integer(timeline->loop_start) : NULL, "timing", "region",
                            CT_REGION_KEYS[effect->region], "rate", effect->rate_hz, "clock", chip->clock_hz,
                            "own", editor && editor->own_timing ? editor->own_timing(effect) : NULL);
    g_autofree char *text = json_dumps(all, JSON_COMPACT);
    g_autofree char *fingerprint = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    json_object_set_new(all, "fingerprint", json_string(fingerprint));
    return all;
}
