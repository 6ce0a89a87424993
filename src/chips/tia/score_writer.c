// How the TIA's timelines are written as rows. Notes are the chip's own pitches, which no scale would keep.
#include "formats/tune/write/chip.h"

#include "chips/apu/apu.h"
#include "chips/tia/tia.h"

static void write_console(GString *out, const ct_soundtrack *soundtrack) {
    (void)soundtrack;
    g_string_append(out, "console a2600\n");
}

// The chip has no units that a note would have to restart.
static bool goes_on(tx_lane lane, int first, int frame) {
    (void)lane;
    (void)first;
    (void)frame;
    return true;
}

static void choose_note(tx_lane lane, tx_note *note, int first, int heard) {
    (void)lane;
    (void)first;
    (void)heard;
    g_snprintf(note->sound, sizeof note->sound, "%d", note->note = note->first.pitch);
}

static void read_cell(tx_lane lane, const tx_note *note, const ct_cell *cell, tx_step *step) {
    (void)lane;
    step->values[TX_SHAPE] = cell->level;
    step->values[TX_DUTY] = cell->unit;
    step->values[TX_BEND] = note->note - cell->pitch;
}

static void describe_instrument(GString *out, const tx_note *note, int voice) {
    (void)voice;
    const char *tone = note->wishes[TX_DUTY]->text;
    g_string_append_printf(out, " tone=%s",
                           g_ascii_isdigit(*tone) ? CT_TIA_TONE_KEYS[note->first.unit] : tone);
}

const tx_chip tx_tia_chip = {
    .chip = &ct_tia_chip,
    .voices = CT_TIA_CHANNELS,
    .titles = {" ch0", " ch1"},
    .note_voices = CT_TIA_CHANNELS,
    .top_period = CT_TIA_PITCHES - 1,
    .instrument_names = {"sound", "sound"},
    .scale_volume = ct_apu_scale_volume,
    .goes_on = goes_on,
    .choose_note = choose_note,
    .read_cell = read_cell,
    .describe_instrument = describe_instrument,
    .mode_voices = (1 << CT_TIA_CHANNELS) - 1,
    .write_console = write_console,
};
