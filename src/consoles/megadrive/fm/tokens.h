// What an FM track's lanes are made of. A *lane* plays one channel, and reads a stream of tokens. An *event*
// is the tokens that it reads in one tick, of which the last says how long to wait. docs/megadrive/format.md
// specifies the bytes, and drivers/megadrive/fm_lanes.s reads them.
#pragma once

#include "chips/ym2612/ym2612.h"
#include "pack/pack.h"

// FM 6 comes first, as its lane also sets the LFO, which a note must find set. It also has the drums and the
// cues.
enum { MD_FM_LANES = CT_YM_FM_CHANNELS, MD_LANES = MD_FM_LANES + CT_PSG_CHANNELS };
enum { MD_DAC_LANE = 0, MD_FM3_LANE = MD_FM_LANES - 1 };

// The column of the timeline that a lane plays.
static inline int md_lane_voice(int lane) {
    static const int voices[MD_FM_LANES] = {CT_FM6, CT_FM4, CT_FM5, CT_FM1, CT_FM2, CT_FM3};
    return lane < MD_FM_LANES ? voices[lane] : CT_YM_VOICES + lane - MD_FM_LANES;
}

enum { MD_VALUE_BITS = 14, MD_MOST_VALUES = 1 << MD_VALUE_BITS, MD_LONGEST_WAIT = 127 };

// These are numbered so that the phrase finder sees which tokens end an event.
typedef enum {
    MD_WAIT,        // value: ticks
    MD_IDLE,        // for the rest of the section
    MD_NOTE,        // a pitch, with a new attack on FM; waits for the lane's duration
    MD_DRUM,        // 1 + its number, or 0 to stop it; likewise
    MD_RELEASE,     // lets the keys go; value: ticks to wait
    MD_HELD_VOLUME, // the PSG's attenuation, and above its 4 bits the ticks to wait
    // These wait for one tick.
    MD_LEGATO,     // a pitch
    MD_SLIDE,      // a step of the pitch, as a signed byte. On FM it does not carry into the high byte
    MD_BEND,       // the same, with the carry
    MD_LEVEL_STEP, // a step of the attenuation, as a signed byte

    MD_DURATION = CT_TOKEN_KINDS << (16 - MD_VALUE_BITS),
    MD_PITCH,
    MD_LEVEL,      // the attenuation
    MD_NEXT_LEVEL, // the same, for a patch that follows
    MD_ADD_LEVEL,
    MD_NOISE, // its register, and MD_RESTARTS
    MD_KEYS,
    MD_PAN,   // 1 right, 2 left, 3 both
    MD_SIDES, // register $B4
    MD_PATCH,
    MD_REGISTER, // a byte of the patch: its place, and below that its value
    MD_LFO,
    MD_MODE,
    MD_DAC,
    MD_CUE,
    MD_OPERATOR_PITCH,                                         // and two more, for FM 3's operators 1 to 3
    MD_OPERATOR_BEND = MD_OPERATOR_PITCH + CT_YM_OPERATORS - 1 // likewise
} md_op;

enum { MD_RESTARTS = 0x80 };
// What the tokens of one byte can say.
enum { MD_FM_SLIDES = 64, MD_PSG_SLIDES = 32, MD_LEVEL_STEPS = 3, MD_VOLUME_WAITS = 3 };

static inline ct_token md_token(md_op op, int value) {
    return (ct_token)op << MD_VALUE_BITS | (value < 0 ? (uint8_t)value : (ct_token)value);
}

static inline md_op md_op_of(ct_token token) {
    return token >> MD_VALUE_BITS;
}

static inline int md_value_of(ct_token token) {
    return (int)(token % MD_MOST_VALUES);
}

// A patch as a lane keeps it: a row of four operators for each of the registers $30 to $90, in the chip's
// order, and then $B0 and the depths of $B4.
enum {
    MD_LEVEL_ROW = CT_YM_OPERATORS * CT_YM_ATTENUATION,
    MD_RELEASE_ROW = CT_YM_OPERATORS * CT_YM_RELEASE,
    MD_SSG_ROW = CT_YM_OPERATORS * CT_YM_SSG,
    MD_ALGORITHM = CT_YM_OPERATORS * CT_YM_OPERATOR_BYTES,
    MD_DEPTHS,
    MD_PATCH_BYTES
};

typedef struct {
    uint8_t bytes[MD_PATCH_BYTES];
} md_patch;

static inline bool md_is_ssg(int place) {
    return place >= MD_SSG_ROW && place < MD_ALGORITHM;
}

// ---- patches.c ----

// The patches that all the tracks share. They lack SSG-EG, which is rare. Any other is reached by changing
// single registers.
typedef struct {
    GArray *stored; // of md_patch
    md_patch *all;  // by the soundtrack's number
    int *nearest;   // likewise: the stored patch that is most like it
} md_patches;

void md_patches_init(md_patches *patches, const ct_soundtrack *soundtrack);
void md_patches_clear(md_patches *patches);
void md_write_patches(GByteArray *out, const md_patches *patches);

// ---- score.c and lower.c ----

typedef struct {
    int sample;
    ct_ym_drum way;
} md_drum;

// Frames that are always played from first to last. A song's last section is its *prelude*, which comes
// before its frame 0 and only loads patches.
enum { MD_PRELUDE_TICKS = 4 };
typedef struct {
    int from, to;
} md_section;

// Ways to write the same music, of which the packer tries each.
enum {
    MD_KEEPS_DURATIONS = 1, // a note waits for all its time, and not for a tick and then a wait
    MD_STEPS_LEVELS = 2,    // within a note, levels are steps
    MD_STEPS_PITCHES = 4,   // a new pitch without an attack is a step wherever it can be
    MD_STYLES = 8
};

typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_song *song;
    const md_patches *patches;
    GArray *drums;    // of md_drum: the soundtrack's, to which lowering adds
    GArray *sections; // of md_section
    bool *joins;      // as from ct_flow_joins
    int first_frame;  // of a section that can start the song
    // For each frame and FM lane: a later frame whose note is to be loaded already, or 0.
    int *early_loads;
} md_score;

void md_score_init(md_score *score, const ct_soundtrack *soundtrack, const ct_song *song,
                   const md_patches *patches, GArray *drums);
void md_score_clear(md_score *score);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(md_score, md_score_clear)

// The frames for which an effect needs a lane: 0 if it has no such part, and G_MAXINT if that loops.
int md_part_frames(const ct_soundtrack *soundtrack, const ct_song *effect, int lane);
// Returns the number of the drum that a cell of the DAC starts, which it adds to `drums` if it is new.
int md_find_drum(GArray *drums, const ct_soundtrack *soundtrack, const ct_cell *cell);
// Returns a GArray of ct_token for each section. It is empty where a song's lane does nothing.
GPtrArray *md_lower_lane(const md_score *score, int lane, int style);

// ---- codes.c ----

// The codes that pack.c needs. A *table entry* is a word that stands for a note, a pitch or a token of two
// bytes.
enum {
    MD_CODE_ENTRY = 0x8B, // the first entries have a code each
    MD_SHORT_ENTRIES = 48,
    MD_CODE_NEAR_CALL = MD_CODE_ENTRY + MD_SHORT_ENTRIES, // a code for each count of events
    MD_NEAR_EVENTS = 10,
    MD_CODE_FAR_CALL = MD_CODE_NEAR_CALL + MD_NEAR_EVENTS, // a code for each 256 bytes of distance
    MD_FAR_PAGES = 6,
    MD_CODE_ANY_CALL = MD_CODE_FAR_CALL + MD_FAR_PAGES,
    MD_CODE_SHORTCUT,
    MD_CODE_ANY_ENTRY,
    MD_CODE_WORD, // an entry that is not in the table follows
    MD_CODE_JUMP,
    MD_CODE_END
};
enum { MD_MOST_ENTRIES = 256, MD_NO_ENTRY = -1 };

typedef struct {
    uint8_t bytes[3];
    int count;
    int entry; // that can stand for it, or MD_NO_ENTRY
} md_spelling;

// The token's bytes if it has no entry in the table.
md_spelling md_spell(ct_token token, bool is_psg);
// The most pairs that an FM lane's token puts in the driver's buffer.
int md_most_writes(ct_token token);
// Appends a number of up to 23 bits, in two bytes if it has 15.
void md_put_distance(GByteArray *out, uint32_t distance);

// ---- pack.c ----

// A packed track. Places count from the start of `bytes`.
typedef struct {
    GByteArray *bytes;
    int (*starts)[MD_LANES]; // for each section: the place of each lane's stream, or -1
    GArray *shortcuts;       // of md_shortcut
    GArray *entries;         // of uint16_t
    int mean_cycles;         // an estimate, for a song
    int most_writes;         // a bound on the pairs that the FM lanes put in the driver's buffer in one tick
} md_packed;

// A call that is made often, and so is kept in a table.
typedef struct {
    int place, events;
} md_shortcut;

// Only the FM lanes of an effect are packed, and each ends or loops by itself. A call is made only if it
// saves so many bytes.
md_packed md_pack(const md_score *score, int least_saving);
void md_packed_clear(md_packed *packed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(md_packed, md_packed_clear)
