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

void ft_set_n163_sample(ft_n163_instrument *instrument, int wave, int index, int sample) {
    uint8_t *pair = &instrument->waves[wave][index / 2];
    *pair = index % 2 ? (*pair & 0x0F) | sample << 4 : (*pair & 0xF0) | sample;
}

// In the order of their columns. The N163 has those that the other chips leave.
static const struct {
    ft_chip chip;
    int bit, channels;
} EXPANSIONS[] = {{FT_VRC6, CT_VRC6_BIT, 3}, {FT_MMC5, CT_MMC5_BIT, 2}, {FT_N163, CT_N163_BIT, 0},
                  {FT_FDS, CT_FDS_BIT, 1},   {FT_VRC7, CT_VRC7_BIT, 6}, {FT_5B, CT_S5B_BIT, 3}};

static int count_n163_columns(const ft_module *module) {
    int left = module->channels - CT_APU_CHANNELS;
    for (size_t i = 0; i < G_N_ELEMENTS(EXPANSIONS); i++)
        if (module->expansion & EXPANSIONS[i].bit)
            left -= EXPANSIONS[i].channels;
    return left;
}

void ft_module_lay_out(ft_module *module) {
    memset(module->columns, 0, sizeof module->columns);
    ft_column *column = module->columns;
    for (int index = 0; index < CT_APU_CHANNELS; index++)
        *column++ = (ft_column){FT_2A03, 0, index};
    if (module->channels == CT_APU_CHANNELS)
        module->expansion = 0; // old files hold $FF there
    if (module->expansion)
        module->region = CT_NTSC; // as both trackers have it

    int n163_columns = count_n163_columns(module);
    module->has_unknown_channels =
        module->expansion & CT_N163_BIT
            ? n163_columns < MAX(module->n163_channels, 1) || n163_columns > CT_N163_VOICES
            : n163_columns != 0;
    if (module->has_unknown_channels)
        return;
    if (!module->n163_channels)
        module->n163_channels = n163_columns;
    for (size_t i = 0; i < G_N_ELEMENTS(EXPANSIONS); i++) {
        if (!(module->expansion & EXPANSIONS[i].bit))
            continue;
        bool is_n163 = EXPANSIONS[i].chip == FT_N163;
        for (int index = 0; index < (is_n163 ? module->n163_channels : EXPANSIONS[i].channels); index++)
            column[index] = (ft_column){EXPANSIONS[i].chip, EXPANSIONS[i].bit, index};
        column += is_n163 ? n163_columns : EXPANSIONS[i].channels;
    }
}

const ct_chip *ft_column_chip(ft_column column) {
    if (column.bit)
        return CT_EXPANSIONS[g_bit_nth_lsf(column.bit, -1)];
    return column.chip == FT_2A03 ? &ct_apu_chip : NULL;
}
