// The Machine interface: a console on which a built driver runs, seen as a game sees it.
//
// A machine is reset, and then takes the calls that a game would make. It passes the driver's writes to the
// sound chips on to a sink, each with its time. Everything that runs a driver is written once, on top of
// this: verifying (verify.h), recordings (wav.h), logs (log.h) and live play (live.h). They differ in their
// sinks.
#pragma once

#include "build/target.h"

enum { CT_NO_TRACK = -1, CT_NO_EFFECT = -1 };

// The calls that every driver has in some form, with their arguments. A call that a build lacks does nothing.
typedef enum {
    CT_CALL_INIT,
    CT_CALL_UPDATE,        // once a frame
    CT_CALL_PLAY,          // a song
    CT_CALL_SEED,          // the seed of a flow's random choices
    CT_CALL_SET_INTENSITY, // the intensity
    CT_CALL_GO_TO,         // an entry, numbered through all the songs
    CT_CALL_PLAY_EFFECT,   // an effect, and its priority
    CT_CALL_STOP_EFFECTS,
    CT_CALL_IS_PLAYING, // only a console that streams is asked
    CT_ROUTINES
} ct_routine;

typedef struct {
    int cycles;
    int extra_cycles;  // that it could take besides, if a game's linker put the driver somewhere else
    int stack_bytes;   // the most that it, or an earlier call, has used
    int value;         // that it has returned
    const char *fault; // such as "the driver crashes", or NULL
} ct_call_result;

static inline int ct_slowest_cycles(ct_call_result result) {
    return result.cycles + result.extra_cycles;
}

// What became of an effect that was fired. Each field has a bit for each channel.
typedef struct {
    int wanted, taken;
    int slots;  // channels on which the driver keeps it, although it does not sound on them
    int shared; // wanted channels that go to the strongest effect in each frame, while others play on unheard
} ct_claim;

// Each console's own state starts with this. All of that state is plain bytes, so it is saved by copying.
typedef struct {
    const struct ct_machine_kind *kind;
    const void *program; // the build's
    const ct_soundtrack *soundtrack;
    ct_region region;
    ct_write_sink sink;
    int track;       // that it is to play alone, as a music player would; CT_NO_TRACK when it is like a game
    int64_t origin;  // the time at which the first frame begins: 0, unless the console moves it
    int64_t updates; // since the reset
} ct_machine;

// The clock in whose cycles a machine counts time.
typedef struct {
    double hz;
    double frame_cycles;
} ct_clock;

// What a console has besides if its songs are streams of samples. Its frames are then not the timeline's.
typedef struct {
    double (*rate_hz)(const void *program, int song);
    // The console's frames that a stretch of the song's timeline takes.
    double (*stretch_frames)(const void *program, int song, int from, int to);
    int64_t (*count_samples)(const void *program, int song); // of a song that neither loops nor branches
    int (*song_bytes)(const void *program, int song);
} ct_streaming;

// Only the first three are required.
typedef struct ct_machine_kind {
    size_t bytes; // of its state
    ct_clock (*clock)(const ct_soundtrack *soundtrack);
    ct_call_result (*call)(ct_machine *machine, ct_routine routine, int first, int second);

    // ---- The hardware ----

    // For each of the target's chips, the clock's cycles to one of the chip's own. 0 counts as 1.
    int dividers[CT_MAX_CHIPS];
    void (*reset)(ct_machine *machine); // sets up the console's own state, from all zeros
    void (*clear)(ct_machine *machine); // frees what `reset` has made
    // Lets time pass without a call, unless it is later already. Returns the time.
    int64_t (*wait_until)(ct_machine *machine, int64_t time);
    uint8_t (*read)(void *machine, uint16_t address); // for a chip that fetches its own samples
    // Takes on a saved state that may be another machine's. Without this, it must be the machine's own.
    void (*restore)(ct_machine *machine, const void *saved);

    // ---- How the driver takes its calls ----

    bool decides_late; // a flow's choices are made in a section's first frame, and not in the frame before
    int order_lead;    // frames before a section's end from which an order may come too late for the next
    // Recordings and logs begin at `origin`, without what is written before the first update.
    bool hides_start;
    bool always_seeds; // live play sets the seed and the intensity even when it starts no song
    const ct_streaming *streaming;

    // ---- Effects. Live play needs the two functions if the console has any. ----

    int usual_priority;
    bool lower_wins; // and then a playing effect's priority weakens by one in each frame
    // For a driver whose priorities are built in: the effect's, or -1 if it has none. Else NULL.
    int (*fixed_priority)(const void *program, int effect);
    ct_claim (*fire)(ct_machine *machine, int effect, int priority);
    // Asks the driver which effect has each channel in the coming frame. `owners` comes with the last effect
    // that took each.
    void (*find_owners)(ct_machine *machine, int *owners);
} ct_machine_kind;

// The machine is for the soundtrack's region, and has no sink. It must be reset before its first call.
ct_machine *ct_machine_new(const ct_machine_kind *kind, const void *program, const ct_soundtrack *soundtrack);
void ct_machine_free(ct_machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_machine, ct_machine_free)

// Turns the power off and on. `track` may be CT_NO_TRACK. The first call is then CT_CALL_INIT.
void ct_machine_reset(ct_machine *machine, int track);
ct_call_result ct_machine_call(ct_machine *machine, ct_routine routine, int first, int second);
// Starts the machine's own track: a song, or an effect at the usual priority.
ct_call_result ct_machine_start_track(ct_machine *machine);
// The time at which the frame of the next update begins.
int64_t ct_machine_frame_start(const ct_machine *machine);
// Updates the driver and waits for the end of the frame, whose time is put in `*end`.
ct_call_result ct_machine_run_frame(ct_machine *machine, int64_t *end);

GBytes *ct_machine_save(const ct_machine *machine);
// The machine keeps its sink.
void ct_machine_restore(ct_machine *machine, GBytes *saved);

static inline ct_memory ct_machine_memory(ct_machine *machine) {
    return (ct_memory){machine->kind->read, machine};
}

// For consoles: passes on one of the driver's writes.
static inline void ct_machine_write(const ct_machine *machine, ct_chip_write write) {
    if (machine->sink.write)
        machine->sink.write(machine->sink.context, write);
}

// The cycles of the machine's clock to one of the chip's own.
int ct_chip_divider(const ct_target *target, const ct_chip *chip);
