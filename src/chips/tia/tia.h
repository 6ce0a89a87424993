// What a timeline's cells mean on the TIA, the chip of the Atari 2600.
//
//               level   pitch   unit
//   a channel   AUDV    AUDF    AUDC, which is called its tone
//
// A silent channel is all zeros. An effect that sounds on one channel plays on whichever it is given.
#pragma once

#include "song/soundtrack.h"

extern const ct_chip ct_tia_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_synth_kind ct_tia_synthesiser;
extern const struct tune_chip_reader ct_tia_score_reader;
extern const struct tune_chip_writer ct_tia_score_writer;
extern const struct ct_chip_editor ct_tia_editor;

enum { CT_TIA_CHANNELS = 2, CT_TIA_TONES = 16, CT_TIA_PITCHES = 32, CT_TIA_LOUDEST = 15 };
enum { CT_TIA_AUDC = 0x15, CT_TIA_AUDF = 0x17, CT_TIA_AUDV = 0x19 }; // of channel 0; channel 1's follow
enum { CT_TIA_REGISTERS = CT_TIA_AUDV + CT_TIA_CHANNELS };           // up to the last that is for sound
enum { CT_TIA_LINE_CYCLES = 76, CT_TIA_STEP_CYCLES = CT_TIA_LINE_CYCLES / 2 };
// The tones that are plain waves, and some of the others.
enum { CT_TIA_SQUARE = 4, CT_TIA_BASS = 6, CT_TIA_LEAD = 12, CT_TIA_DEEP = 14 };
enum { CT_TIA_FLAT = 0, CT_TIA_NOISE = 8, CT_TIA_FLAT_TOO = 11 };

// As scores spell them. A tone that sounds like an earlier one has its name and a 2.
extern const char *const CT_TIA_TONE_KEYS[CT_TIA_TONES + 1];

// How many steps of the divider a tone's waveform takes to repeat.
int ct_tia_pattern_steps(int tone);
// How often the waveform repeats.
double ct_tia_hz(ct_region region, int tone, int pitch);

// The processor's clock, a third of the colour clock.
static inline double ct_tia_cpu_hz(ct_region region) {
    return (region == CT_NTSC ? 3579545 : 3546894) / 3.0;
}

static inline int ct_tia_frame_lines(int rate_hz) {
    return rate_hz == ct_region_rate_hz(CT_PAL) ? 312 : 262;
}

// Takes the registers as the chip does, without their spare bits.
static inline ct_cell ct_tia_cell(int tone, int pitch, int volume) {
    ct_cell cell = {pitch & (CT_TIA_PITCHES - 1), volume & CT_TIA_LOUDEST, tone & (CT_TIA_TONES - 1),
                    .flags = CT_SOUNDS};
    return cell.level ? cell : (ct_cell){0};
}

static inline ct_cell ct_tia_channel_cell(const uint8_t registers[CT_TIA_REGISTERS], int channel) {
    return ct_tia_cell(registers[CT_TIA_AUDC + channel], registers[CT_TIA_AUDF + channel],
                       registers[CT_TIA_AUDV + channel]);
}

// Two of the tones are a steady level, so a driver may play either for the other.
static inline bool ct_tia_sounds_same(ct_cell a, ct_cell b) {
    bool are_flat = ct_tia_pattern_steps(a.unit) == 1 && ct_tia_pattern_steps(b.unit) == 1;
    return a.level == b.level && a.pitch == b.pitch && (a.unit == b.unit || are_flat);
}

// ---- tuning.c: notes on the TIA, whose 32 pitches are far from any scale ----

// A tone that stands for whichever of the four plain waves comes nearest to each note.
enum { CT_TIA_PURE = CT_TIA_TONES };
// A tuning is the frequency of A-4, in these parts of a hertz.
enum { CT_TIA_TUNING_PARTS = 10, CT_TIA_USUAL_TUNING = 440 * CT_TIA_TUNING_PARTS, CT_TIA_A4 = 57 };

typedef struct {
    int tone, pitch;
    double cents; // sharp
} ct_tia_tuned_note;

ct_tia_tuned_note ct_tia_nearest(ct_region region, int tuning, int note, int tone);
// Whether the note lies within the tone's pitches, give or take a quarter tone.
bool ct_tia_in_range(ct_region region, int tuning, int note, int tone);

// Until a song is finished, a cell's `length` says which note it is meant to be.
static inline int ct_tia_intent(int note, bool is_pure) {
    return 2 * (note + 1) + is_pure;
}

// Takes those out, lists the notes' errors for `cartune info`, and warns unless the score names its tuning.
void ct_tia_report_tuning(ct_song *song, int tuning, bool is_chosen, ct_diags *diags);
