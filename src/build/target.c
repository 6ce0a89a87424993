// Chooses a console for a soundtrack, and reads the options and keeps the costs that all consoles have.
#include "build/target.h"

bool ct_target_has_chip(const ct_target *target, const ct_chip *chip) {
    for (const ct_chip *const *own = target->chips; *own; own++)
        if (*own == chip)
            return true;
    return false;
}

bool ct_soundtrack_needs_chip(const ct_soundtrack *soundtrack, const ct_chip *chip) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (ct_song_find_chip(ct_soundtrack_track(soundtrack, track), chip))
            return true;
    return !chip->can_be_dropped;
}

int ct_target_sides(const ct_target *target, const ct_soundtrack *soundtrack) {
    for (const ct_chip *const *chip = target->chips; *chip; chip++)
        if ((*chip)->can_be_dropped && (*chip)->is_stereo && ct_soundtrack_needs_chip(soundtrack, *chip))
            return 2;
    return target->stereo ? 2 : 1;
}

int ct_target_channels(const ct_target *target) {
    int channels = 0;
    for (const ct_chip *const *chip = target->chips; *chip; chip++)
        channels += (*chip)->channel_count;
    return channels;
}

int ct_target_first_channel(const ct_target *target, const ct_chip *chip) {
    if (chip->plays_clips)
        return ct_target_channels(target) - chip->channel_count;
    int first = 0;
    for (const ct_chip *const *before = target->chips; *before != chip; before++)
        if (!(*before)->plays_clips)
            first += (*before)->channel_count;
    return first;
}

const char *ct_target_channel_name(const ct_target *target, int channel) {
    for (const ct_chip *const *chip = target->chips; *chip; chip++) {
        int own = channel - ct_target_first_channel(target, *chip);
        if (own >= 0 && own < (*chip)->channel_count)
            return (*chip)->voices[own].name;
    }
    return NULL;
}

// The first of a song's chips that the console lacks, or NULL.
static const ct_chip *foreign_chip(const ct_target *target, const ct_song *song) {
    for (int i = 0; i < song->chip_count; i++)
        if (!ct_target_has_chip(target, song->chips[i]->kind))
            return song->chips[i]->kind;
    return NULL;
}

static const ct_song *first_foreign_track(const ct_target *target, const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (foreign_chip(target, ct_soundtrack_track(soundtrack, track)))
            return ct_soundtrack_track(soundtrack, track);
    return NULL;
}

static const ct_target *target_of_chip(const ct_chip *chip) {
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        if (ct_target_has_chip(*target, chip))
            return *target;
    return CT_TARGETS[0];
}

static bool needs_stereo(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        for (int i = 0; i < song->chip_count; i++)
            if (song->chips[i]->kind->is_stereo && song->chips[i]->kind->is_stereo(song))
                return true;
    }
    return false;
}

// Returns NULL if there is none.
static const ct_target *first_that_plays(const ct_soundtrack *soundtrack, bool in_stereo) {
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        if (((*target)->stereo || !in_stereo) && !first_foreign_track(*target, soundtrack))
            return *target;
    return NULL;
}

const ct_target *ct_usual_target(const ct_soundtrack *soundtrack) {
    for (const ct_target *const *target = CT_TARGETS; *target; target++)
        if (g_strcmp0((*target)->name, soundtrack->console) == 0)
            return *target;
    const ct_target *target = first_that_plays(soundtrack, needs_stereo(soundtrack));
    if (!target)
        target = first_that_plays(soundtrack, false);
    return target ? target : target_of_chip(ct_first_chip(ct_soundtrack_track(soundtrack, 0)));
}

bool ct_target_plays(const ct_target *target, const ct_soundtrack *soundtrack, ct_diags *diags) {
    const ct_song *song = first_foreign_track(target, soundtrack);
    if (!song)
        return true;
    const ct_chip *chip = foreign_chip(target, song);
    ct_diags_set_file(diags, song->file);
    return ct_error(
        diags, "%s \"%s\" is for %s, which %s does not have; build it apart, as a %s or with --target %s",
        ct_song_kind(song), song->name, chip->name, target->console, target_of_chip(chip)->rom_suffix,
        target_of_chip(chip)->name);
}

const ct_option *ct_target_option(const ct_target *target, const char *name) {
    for (const ct_option *option = target->options; option && option->name; option++)
        if (g_ascii_strcasecmp(option->name, name) == 0)
            return option;
    return NULL;
}

const char *ct_own_option(const ct_build_options *options, const char *name) {
    for (int i = 0; options->own[i].name; i++)
        if (g_str_equal(options->own[i].name, name))
            return g_str_equal(options->own[i].value, "off") ? NULL : options->own[i].value;
    return NULL;
}

const char *ct_check_max_cycles(const char *value) {
    return g_ascii_string_to_unsigned(value, 10, 1, 1000000, NULL, NULL) ? NULL : "1 to 1000000";
}

int ct_max_cycles(const ct_build_options *options) {
    const char *value = ct_own_option(options, "max-cycles");
    return value ? (int)g_ascii_strtoll(value, NULL, 10) : G_MAXINT;
}

bool ct_fail_max_cycles(const ct_build_options *options, int least, ct_diags *diags) {
    return ct_error(
        diags,
        "no build stays within %d cycles, and the least that one takes is %d; raise --max-cycles to that",
        ct_max_cycles(options), least);
}

void ct_costs_add_figure(ct_costs *costs, ct_figure figure) {
    int count = 0;
    while (costs->figures[count].key)
        count++;
    g_assert(count + 1 < CT_MAX_FIGURES);
    costs->figures[count] = figure;
}

void ct_build_clear(ct_build *build) {
    g_clear_pointer(&build->costs.tracks, g_array_unref);
    g_clear_pointer(&build->file, g_bytes_unref);
    g_clear_pointer(&build->folder, g_array_unref);
    g_clear_pointer(&build->beside, g_array_unref);
}
