// The Mega Drive for live play: the PSG's channels, and then the DAC.
#include "consoles/megadrive/effects/effects.h"
#include "consoles/megadrive/run/console.h"
#include "consoles/sega/live_psg.h"

enum { DAC = CT_PSG_CHANNELS, EVERY_EFFECT = 0xFFFF };
enum { ORDER_LEAD_FRAMES = 10, LONGEST_START_FRAMES = 8 };

typedef struct {
    ct_console base;
    md_console console;
    ct_psg_synth psg;
    int64_t done; // the time up to which there are samples
    float level;  // the DAC's
    bool has_streamed;
} megadrive;

static void catch_up(megadrive *m, int64_t time) {
    int cycles = (int)MAX((time - m->done) / CT_MD_Z80_CLOCKS, 0);
    guint made = m->psg.samples->len;
    ct_live_run_psg(&m->base, &m->psg, cycles);
    m->done += (int64_t)cycles * CT_MD_Z80_CLOCKS;
    for (; !(m->base.muted >> DAC & 1) && made < m->psg.samples->len; made++)
        g_array_index(m->psg.samples, float, made) += m->level;
}

static void on_dac(void *context, int64_t time, uint8_t value) {
    megadrive *m = context;
    if (!m->base.is_unheard)
        catch_up(m, time);
    m->level = CT_LIVE_STREAM_LEVEL * (float)(value - CT_SILENT_LEVEL) / CT_SILENT_LEVEL;
    m->has_streamed = true;
}

static void on_psg(void *context, int64_t time, uint8_t value) {
    catch_up(context, time);
    ct_psg_synth_write(&((megadrive *)context)->psg, value);
}

static int call(ct_console *console, const char *routine, int d0, int d1) {
    return md_call(&((megadrive *)console)->console, routine, d0, d1);
}

static void set_intensity(ct_console *console, int intensity) {
    call(console, "ct_asm_set_intensity", intensity, 0);
}

static int run_frame(ct_console *console) {
    megadrive *m = (megadrive *)console;
    m->level = m->has_streamed ? m->level : 0;
    m->has_streamed = false;
    int cycles = call(console, "ct_update", 0, 0);
    md_next_frame(&m->console);
    catch_up(m, ct_md_now(&m->console.machine));
    return cycles;
}

// The frames that the Z80 takes to begin are left out.
static void start(ct_console *console, int song, int seed, int intensity) {
    megadrive *m = (megadrive *)console;
    *m = (megadrive){.base = *console};
    ct_psg_synth_init(&m->psg, false);
    console->samples = m->psg.samples;
    md_console_start(
        &m->console, console->build->program,
        (ct_md_setup){.region = console->soundtrack->region, MD_ROM_WAIT_CLOCKS, on_dac, on_psg, m});
    catch_up(m, ct_md_now(&m->console.machine));
    g_array_set_size(console->samples, 0);
    if (song == CT_NO_SONG)
        return;
    call(console, "ct_asm_seed", seed, 0);
    set_intensity(console, intensity);
    call(console, "ct_asm_play", song, 0);
    for (int frame = 0; frame < LONGEST_START_FRAMES && !m->has_streamed; frame++) {
        g_array_set_size(console->samples, 0);
        run_frame(console);
    }
}

static void clear(ct_console *console) {
    md_console_clear(&((megadrive *)console)->console);
    ct_psg_synth_clear(&((megadrive *)console)->psg);
}

static void go_to(ct_console *console, int entry) {
    call(console, "ct_asm_go_to", entry, 0);
}

static const uint8_t *find_slots(const ct_console *console) {
    const md_console *running = &((const megadrive *)console)->console;
    uint32_t address = md_symbol_value(running->image, "ct_ram") + md_symbol_value(running->image, "slots");
    return &running->machine.ram[address % CT_MD_RAM_BYTES];
}

static ct_claim fire(ct_console *console, int effect, int priority) {
    const uint8_t *slots = find_slots(console);
    uint8_t before[CT_PSG_TONES * MD_SLOT_BYTES];
    memcpy(before, slots, sizeof before);
    call(console, "ct_asm_play_effect", effect, priority);
    return ct_live_psg_claim(console->soundtrack->effects->pdata[effect], before, slots, MD_SLOT_BYTES);
}

// A slot starts with the address of its next record, or 0.
static void find_owners(ct_console *console, int owners[CT_LIVE_CHANNELS]) {
    const md_console *running = &((megadrive *)console)->console;
    ct_live_psg_slot slots[CT_PSG_TONES];
    for (size_t tone = 0; tone < CT_PSG_TONES; tone++) {
        const uint8_t *slot = find_slots(console) + tone * MD_SLOT_BYTES;
        int record = slot[1] << 16 | slot[2] << 8 | slot[3];
        slots[tone] = (ct_live_psg_slot){.effect = owners[tone],
                                         slot[md_symbol_value(running->image, "slot_priority")]};
        if (record)
            md_read_effect_record(running->machine.setup.rom + record, &slots[tone]);
    }
    ct_live_psg_owners(slots, owners);
}

static void stop_effects(ct_console *console) {
    call(console, "ct_asm_stop_effect", EVERY_EFFECT, 0);
}

static double stretch_frames(const ct_console *console, int song, int from, int to) {
    const md_stream *stream = md_stream_at(console->build->program, song);
    ct_region region = console->soundtrack->region;
    double samples = 0;
    for (int i = 0; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        samples += span->frame >= from && span->frame < to ? 2.0 * (double)(span->to - span->from) : 0;
    }
    return samples / stream->rate_hz * ct_md_clock_hz(region) / ct_md_frame_clocks(region);
}

static GBytes *save(const ct_console *console) {
    return g_bytes_new(&((const megadrive *)console)->console.machine, sizeof(ct_md_machine));
}

// The state is another machine's, so this one keeps what ties it to its own callbacks.
static void restore(ct_console *console, GBytes *saved) {
    megadrive *m = (megadrive *)console;
    ct_md_machine *machine = &m->console.machine;
    ct_md_setup setup = machine->setup;
    Z80EX_CONTEXT *z80 = machine->z80;
    memcpy(machine, g_bytes_get_data(saved, NULL), sizeof *machine);
    machine->setup = setup;
    machine->z80 = z80;
    m->done = ct_md_now(machine);
    g_array_set_size(console->samples, 0);
}

static int song_bytes(const ct_build *build, int song) {
    return (int)md_stored_bytes(md_stream_at(build->program, song));
}

static const char *channel_name(int channel) {
    return channel == DAC ? "DAC" : ct_psg_voice_name(channel);
}

const ct_console_kind ct_md_live = {sizeof(megadrive),
                                    DAC + 1,
                                    channel_name,
                                    MD_USUAL_PRIORITY,
                                    .lower_wins = true,
                                    .order_lead = ORDER_LEAD_FRAMES,
                                    .start = start,
                                    .clear = clear,
                                    .set_intensity = set_intensity,
                                    .go_to = go_to,
                                    .fire = fire,
                                    .stop_effects = stop_effects,
                                    .find_owners = find_owners,
                                    .run_frame = run_frame,
                                    .stretch_frames = stretch_frames,
                                    .save = save,
                                    .restore = restore,
                                    .song_bytes = song_bytes};
