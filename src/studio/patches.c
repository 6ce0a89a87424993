// Describes FM patches for the page's effect editor. Their fields are those that a score has for the chip.
#include "formats/tune/read/chip_reader.h"
#include "studio/describe.h"

// What the usual names of fields stand for.
static const char *const MEANINGS[][2] = {
    {"alg", "Algorithm: how the operators are connected"},
    {"fb", "Feedback of the first operator"},
    {"ams", "Depth of the tremolo"},
    {"fms", "Depth of the vibrato"},
    {"mul", "Multiple of the frequency"},
    {"dt", "Detune"},
    {"tl", "Attenuation: higher is quieter"},
    {"ar", "Attack rate"},
    {"dr", "Decay rate"},
    {"sr", "Sustain rate"},
    {"sl", "Sustain level: higher is quieter"},
    {"rr", "Release rate"},
    {"ks", "Higher notes have faster envelopes"},
    {"ksr", "Higher notes have faster envelopes"},
    {"ksl", "Higher notes are quieter"},
    {"hold", "Holds the sustain level while the key is down"},
    {"vib", "Vibrato"},
    {"am", "Tremolo"},
    {"half", "Only the upper half of the sine"},
    {"ssg", "Repeating envelope, from 8 up"},
};

static const char *meaning_of(const tune_field *field) {
    for (size_t i = 0; i < G_N_ELEMENTS(MEANINGS); i++)
        if (g_str_equal(MEANINGS[i][0], field->name))
            return MEANINGS[i][1];
    return field->name;
}

static const tune_setting *find_patch_setting(const ct_chip *chip) {
    for (const tune_setting *setting = chip->score_reader->settings; setting->name; setting++)
        if (setting->groups)
            return setting;
    return NULL;
}

json_t *ct_describe_patch_fields(const ct_chip *chip) {
    const tune_setting *setting = find_patch_setting(chip);
    if (!setting)
        return NULL;
    json_t *groups = json_array();
    for (const tune_field_group *group = setting->groups; group->fields; group++) {
        json_t *fields = json_array();
        for (const tune_field *field = group->fields; field->name; field++)
            json_array_append_new(fields, json_pack("{ss ss si si}", "name", field->name, "meaning",
                                                    meaning_of(field), "max", (1 << field->bits) - 1, "usual",
                                                    field->usual));
        json_array_append_new(groups, json_pack("{ss? so}", "name", group->name, "fields", fields));
    }
    return groups;
}

json_t *ct_describe_patch(const ct_chip *chip, const uint8_t *bytes) {
    const tune_setting *setting = find_patch_setting(chip);
    uint8_t rebuilt[CT_MAX_PATCH_BYTES];
    tune_usual_patch(setting, rebuilt);
    json_auto_t *groups = json_array();
    for (const tune_field_group *group = setting->groups; group->fields; group++) {
        json_t *values = json_array();
        for (const tune_field *field = group->fields; field->name; field++) {
            int value = bytes[group->offset + field->byte] >> field->shift & ((1 << field->bits) - 1);
            tune_set_field(rebuilt + group->offset, field, value);
            json_array_append_new(values, json_integer(value));
        }
        json_array_append_new(groups, values);
    }
    return memcmp(rebuilt, bytes, setting->high) == 0 ? json_incref(groups) : NULL;
}
