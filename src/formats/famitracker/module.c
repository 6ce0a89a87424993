// Holds a module. Tracks, samples and patterns are made when they are first named, in any order.
#include "formats/famitracker/module.h"

ft_module *ft_module_new(void) {
    ft_module *module = g_new0(ft_module, 1);
    module->channels = CT_APU_CHANNELS;
    module->tempo_split = 32;
    return module;
}

static void free_track(ft_track *track) {
    for (int channel = 0; channel < FT_MAX_CHANNELS; channel++)
        for (int pattern = 0; pattern < FT_MAX_PATTERNS; pattern++)
            g_clear_pointer(&track->patterns[channel][pattern], g_array_unref);
    g_free(track->name);
    g_free(track);
}

void ft_module_free(ft_module *module) {
    for (int number = 0; number < FT_MAX_SAMPLES; number++)
        g_clear_pointer(&module->samples[number], g_byte_array_unref);
    for (int number = 0; number < module->track_count; number++)
        free_track(module->tracks[number]);
    for (size_t i = 0; i < G_N_ELEMENTS(module->credits); i++)
        g_free(module->credits[i]);
    g_free(module);
}

ft_track *ft_module_track(ft_module *module, int number) {
    while (module->track_count <= number) {
        ft_track *track = module->tracks[module->track_count++] = g_new0(ft_track, 1);
        track->rows = 64;
        track->speed = 6;
        track->tempo = 150;
        memset(track->effect_columns, 1, sizeof track->effect_columns);
    }
    return module->tracks[number];
}

GByteArray *ft_module_sample(ft_module *module, int number) {
    if (!module->samples[number])
        module->samples[number] = g_byte_array_new();
    return module->samples[number];
}

void ft_track_set_cell(ft_track *track, int channel, int pattern, int row, ft_cell cell) {
    GArray **cells = &track->patterns[channel][pattern];
    if (!*cells)
        *cells = g_array_new(false, false, sizeof(ft_cell));
    while ((int)(*cells)->len <= row)
        g_array_append_vals(*cells, &FT_EMPTY_CELL, 1);
    g_array_index(*cells, ft_cell, row) = cell;
}

ft_cell ft_track_cell(const ft_track *track, int channel, int order, int row) {
    const GArray *cells = track->patterns[channel][track->orders[order][channel]];
    return cells && row < (int)cells->len ? g_array_index(cells, ft_cell, row) : FT_EMPTY_CELL;
}
