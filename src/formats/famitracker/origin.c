// 0CC-FamiTracker and early Dn-FamiTracker give their modules the header of FamiTracker 0.4.6, so they are
// told by what that tracker could not have written. Sunsoft's chip and several chips at once are no sign,
// since modified builds of 0.4 have those too.
#include "formats/famitracker/origin.h"

#include "chips/apu/apu.h"

enum { ENVELOPE_SWITCHES = 0xE0, LINEAR_COUNTER = 0x80 };

// In 0.4.6, EE0 to EE3 would be volumes far beyond 15, and S80 up is a cut that is seconds away.
static bool is_later_effect(ft_effect effect, int channel) {
    return ft_is_later_letter(effect.letter) ||
           (effect.letter == 'E' && (effect.value & ~3) == ENVELOPE_SWITCHES) ||
           (effect.letter == 'S' && channel == CT_TRIANGLE && effect.value >= LINEAR_COUNTER);
}

static bool is_later_cell(const ft_cell *cell, int channel) {
    bool is_later = cell->note >= FT_ECHO || cell->instrument == FT_HOLD_INSTRUMENT;
    for (int column = 0; column < FT_MAX_EFFECTS; column++)
        is_later |= is_later_effect(cell->effects[column], channel);
    return is_later;
}

static bool is_later_track(const ft_track *track) {
    for (int channel = 0; channel < FT_MAX_CHANNELS; channel++) {
        for (int pattern = 0; pattern < FT_MAX_PATTERNS; pattern++) {
            const GArray *cells = track->patterns[channel][pattern];
            for (guint row = 0; cells && row < cells->len; row++)
                if (is_later_cell(&g_array_index(cells, ft_cell, row), channel))
                    return true;
        }
    }
    return !track->tempo;
}

static bool has_later_sequence(const ft_module *module) {
    for (int chip = 0; chip < FT_CHIPS; chip++) {
        for (int number = 0; number < FT_MAX_SEQUENCES; number++) {
            const ft_sequence *arpeggio = module->sequences[chip][FT_ARPEGGIO][number],
                              *pitch = module->sequences[chip][FT_PITCH][number];
            if ((arpeggio && arpeggio->count && arpeggio->mode == FT_ARP_SCHEME) ||
                (pitch && pitch->count && pitch->mode == FT_PITCH_ABSOLUTE))
                return true;
        }
    }
    return false;
}

bool ft_has_later_features(const ft_module *module) {
    for (int number = 0; number < module->track_count; number++)
        if (is_later_track(module->tracks[number]))
            return true;
    return has_later_sequence(module);
}
