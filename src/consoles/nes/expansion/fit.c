// Fits the tracks' expansion voices to the region and the output.
#include "consoles/nes/expansion/expansion.h"

#include <math.h>

double ct_nes_retuned(const ct_nes_kind *kind, int pitch, double ratio) {
    return kind->law == CT_NES_PERIOD ? (pitch + kind->extra_clocks) * ratio - kind->extra_clocks
                                      : pitch / ratio;
}

static void retune_voice(ct_song *song, const ct_nes_kind *kind, int column, double ratio) {
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(&song->timeline, frame, column);
        if (cell->pitch)
            cell->pitch = CLAMP((int)lround(ct_nes_retuned(kind, cell->pitch, ratio)), 1, kind->max_pitch);
    }
}

void ct_nes_retune_expansions(ct_song *song, double ratio) {
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        const ct_nes_chip *chip = CT_NES_CHIPS[number];
        int first = ct_nes_column(song, chip->chip, 0);
        for (const ct_nes_kind *kind = chip->kinds; first >= 0 && kind < chip->kinds + chip->kind_count;
             kind++) {
            bool is_due =
                kind->law == CT_NES_FREQUENCY || (kind->law == CT_NES_PERIOD && !kind->extra_clocks);
            for (int voice = 0; is_due && voice < kind->voices; voice++)
                retune_voice(song, kind, first + kind->first_voice + voice, ratio);
        }
    }
}

bool ct_nes_check_cartridge(const ct_soundtrack *soundtrack, ct_diags *diags) {
    int chips = ct_soundtrack_expansions(soundtrack), others = chips & (chips - 1);
    if (!others)
        return true;
    g_autofree char *names = ct_name_expansions(chips);
    g_autoptr(GString) list = g_string_new(NULL);
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++)
        if (others >> number & 1)
            g_string_append_printf(list, "%s%s", list->len ? "," : "", CT_EXPANSIONS[number]->key);
    return ct_error(
        diags,
        "the tracks use %s, and a cartridge holds one expansion chip; leave out all but one, as with "
        "--drop-expansion=%s, or build an .nsf",
        names, list->str);
}

void ct_nes_fit_expansions(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    int chips = ct_soundtrack_expansions(soundtrack);
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++)
        if (chips >> number & 1 && CT_NES_CHIPS[number]->fit)
            CT_NES_CHIPS[number]->fit(soundtrack, options, diags);
}

void ct_nes_change_cells(ct_soundtrack *soundtrack, const ct_chip *chip,
                         void (*change)(void *context, ct_cell *cell), void *context) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        int first = ct_nes_column(song, chip, 0);
        for (int frame = 0; first >= 0 && frame < ct_timeline_frames(&song->timeline); frame++)
            for (int voice = 0; voice < chip->voice_count; voice++)
                change(context, ct_timeline_cell(&song->timeline, frame, first + voice));
    }
}
