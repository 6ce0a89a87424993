// The parts of the VGM reader, as they see each other. Times are in the format's *samples*, of which a second
// has 44100.
#pragma once

#include "chips/apu/capture.h"
#include "formats/format.h"
#include "formats/vgm/numbers.h"

#include <math.h>

// ---- file.c: the header, the tags and the commands, whatever the chip ----

typedef struct {
    GBytes *content; // unzipped
    ct_reader commands;
    size_t start, loop_start; // offsets of commands; the second is 0 without a loop
    size_t padding;           // where the zeros that end the file begin
    int version, rate_hz;
    char *track, *game, *system, *author; // empty if the file does not say
} ct_vgm;

typedef struct {
    int code;
    int wait_samples;
    ct_reader operands; // for a data block, its content
    int block_kind;
    bool is_for_second_chip; // of a data block
    bool implied;            // an end that the file does not spell out
} ct_vgm_command;

bool ct_vgm_open(ct_vgm *vgm, ct_reader in, ct_diags *diags);
void ct_vgm_close(ct_vgm *vgm);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_vgm, ct_vgm_close)

// Reads four bytes of the header. Returns 0 for a field that the header is too short to have.
uint32_t ct_vgm_field(const ct_vgm *vgm, size_t offset);

// Reads the command at `vgm->commands`.
bool ct_vgm_next(ct_vgm *vgm, ct_vgm_command *command, ct_diags *diags);

// ---- streams.c: blocks of data that the player writes to one register, at a steady rate ----

enum { CT_VGM_STREAMS = 255, CT_VGM_BANKS = 0x40 };

// A register of a chip. CT_VGM_SECOND_CHIP is added for the second of a pair.
typedef struct {
    int chip, reg;
} ct_vgm_port;

typedef struct {
    ct_vgm_port port;
    int bank, step, base; // every `step`th byte is played, from `base` on
    double rate_hz;
    int64_t start, count; // an offset in the bank, and a number of writes
    bool loops, reverses;
} ct_vgm_stream;

// All the data blocks of one kind, end to end.
typedef struct {
    GByteArray *bytes;
    GArray *starts; // of guint, for each block
} ct_vgm_bank;

// Keeps the settings of every stream, but plays only one: the last to have started on `port`.
typedef struct {
    ct_vgm_port port;
    ct_vgm_bank banks[CT_VGM_BANKS];
    ct_vgm_stream streams[CT_VGM_STREAMS];
    const ct_vgm_stream *playing; // or NULL
    double position;              // of its next write, counted in writes from its start
    double wait_samples;          // until that
} ct_vgm_streams;

void ct_vgm_streams_init(ct_vgm_streams *streams, ct_vgm_port port);
void ct_vgm_streams_clear(ct_vgm_streams *streams);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_vgm_streams, ct_vgm_streams_clear)

// Keeps the command's data if it is a data block that streams can play. A loop's blocks must be given only
// once.
void ct_vgm_streams_add_block(ct_vgm_streams *streams, const ct_vgm_command *block);
// Takes any command. Returns the stream that it starts, on whatever port, or NULL.
const ct_vgm_stream *ct_vgm_streams_obey(ct_vgm_streams *streams, ct_vgm_command command);

// Lets up to `*samples` pass. If the stream writes before they are over, returns the value and leaves in
// `*samples` those that are left. Otherwise returns -1, and leaves 0.
int ct_vgm_streams_run(ct_vgm_streams *streams, double *samples);

// The rate at which the stream that is playing writes.
double ct_vgm_streams_rate_hz(const ct_vgm_streams *streams);

// ---- others.c: whether the chips that cartune does not play ever sound ----

// It starts as all zeros.
typedef struct {
    int sounding; // a bit for each kind of chip
    uint8_t fds[4], ay_volumes[3];
    int second_psg_latch, second_psg_voices; // the second has a bit for each that is not silent
    uint8_t ym2413_voices[9];                // each one's key and built-in patch
    bool needs_ym2413;                       // it has played what a VRC7 cannot
    bool has_dac_samples, has_second_2a03;
    ct_apu_listener second_2a03;
} ct_vgm_others;

// Takes any command that is not a write to the chip which cartune plays.
void ct_vgm_others_obey(ct_vgm_others *others, const ct_vgm_command *command);
// For a stream that starts on such a chip.
void ct_vgm_others_stream(ct_vgm_others *others, ct_vgm_port port);
// Whether the YM2612 is among those that sound.
bool ct_vgm_others_have_ym2612(const ct_vgm_others *others);
// Whether no other sounds.
bool ct_vgm_others_are_ym2612(const ct_vgm_others *others);
// Takes those of the NES's expansion chips that sound out of `sounding`, and returns them.
int ct_vgm_others_take_expansions(ct_vgm_others *others, int chips);
// The name for each bit of `sounding`, up to a NULL.
extern const char *const CT_VGM_OTHER_NAMES[];

// ---- nes_chips.c: a set of chips is as in chips/apu/expansion.h ----

// Those that can play what the file's own chips do.
int ct_vgm_playable_expansions(const ct_vgm *vgm, const ct_vgm_others *others);
// The one that a command writes to, or 0.
int ct_vgm_expansion_of(const ct_vgm_command *command);

typedef struct {
    ct_capture *capture;
    int chips;
    double fds_ratio, ay_ratio, opll_ratio;  // by which their pitches are multiplied
    uint8_t fds[2][2], ay[4][2], opll[6][2]; // the registers that hold those, as the file has written them
} ct_vgm_expansions;

void ct_vgm_expansions_init(ct_vgm_expansions *expansions, const ct_vgm *vgm, ct_capture *capture);
// The command must be for one of the song's chips.
void ct_vgm_expansions_write(ct_vgm_expansions *expansions, const ct_vgm_command *command);

// ---- rate.c ----

// A driver's writes for one frame lie within CT_VGM_BURST_SAMPLES, which is 4000 cycles of the NES. Gaps from
// CT_VGM_LONGEST_GAP on say little about the rate.
enum { CT_VGM_BURST_SAMPLES = 100, CT_VGM_LONGEST_GAP = 8000 };

// The times between bursts of writes.
typedef struct {
    int counts[CT_VGM_LONGEST_GAP]; // how many gaps there are of each length
    int64_t burst_start, last_write;
} ct_vgm_gaps;

void ct_vgm_count_write(ct_vgm_gaps *gaps, int64_t now);
// A gap may miss a whole number of frames by `tolerance` samples.
bool ct_vgm_fits_rate(const ct_vgm_gaps *gaps, double rate_hz, double tolerance);
// The first likely rate that fits; or else any that does; or else the region's.
double ct_vgm_choose_rate(const ct_vgm_gaps *gaps, int stated_hz, ct_region region);

// ---- The chips that cartune plays: one file each, and a table in vgm.c ----

typedef struct {
    const ct_chip *chip;
    const char *channels; // as a message has them, such as "the 2A03's five channels"
    // The chip's number, as streams name it, and its register that takes raw PCM, or -1.
    ct_vgm_port port;
    double (*clock_hz)(const ct_vgm *vgm); // 0 if the file does not have the chip
    // The register that a command writes, or -1 if it is not a write to this chip.
    int (*register_of)(const ct_vgm_command *command);
    // Gives the song its region and its rate. Returns false after an error, as does the next.
    bool (*choose_timing)(const ct_vgm *vgm, const ct_vgm_gaps *gaps, ct_song *song, ct_diags *diags);
    // Plays the commands into the song's timeline. `loop_samples` is 0 for a song that ends.
    bool (*record)(ct_vgm *vgm, const ct_input *input, ct_song *song, int64_t loop_samples);
} ct_vgm_chip;

// How often a log is played: once whole, and then its loop.
typedef struct {
    int count;
    int64_t shift_samples; // added before each pass of the loop, to make that a whole number of frames
} ct_vgm_passes;

// Records the SN76489 of a Mega Drive's VGM into a song that has only that chip, and leaves it without hints
// or a loop. Each write goes to the nearest frame, as the YM2612's do.
void ct_vgm_record_psg_beside(ct_vgm *vgm, ct_song *song, ct_vgm_passes passes, ct_diags *diags);

// The top two bits of a clock's field are flags.
enum { CT_VGM_CLOCK_BITS = 0x3FFFFFFF };

// Whether two clocks are near enough to count as the same.
static inline bool ct_vgm_is_near(double clock_hz, double other_hz) {
    return fabs(clock_hz / other_hz - 1) < 0.003;
}

// Trackers take either region's clock for either rate, and a console plays such a song as it is.
static inline bool ct_vgm_is_a_consoles(double clock_hz, int (*console_hz)(ct_region)) {
    return ct_vgm_is_near(clock_hz, console_hz(CT_NTSC)) || ct_vgm_is_near(clock_hz, console_hz(CT_PAL));
}
