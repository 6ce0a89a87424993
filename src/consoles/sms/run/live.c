// The Master System and the Game Gear for live play.
#include "consoles/sega/live_psg.h"
#include "consoles/sms/run/console.h"

typedef struct {
    ct_console base;
    ct_sms_console console;
    ct_psg_synth synth;
    int64_t synth_cycles; // how far that has got
    int64_t frames;
} sms;

static void catch_up(sms *s) {
    ct_live_run_psg(&s->base, &s->synth, (int)(s->console.machine.cycles - s->synth_cycles));
    s->synth_cycles = s->console.machine.cycles;
}

static void on_port(void *context, int port, uint8_t value) {
    catch_up(context);
    (port == CT_SMS_PSG_PORT ? ct_psg_synth_write : ct_psg_synth_write_stereo)(&((sms *)context)->synth,
                                                                               value);
}

static void call(ct_console *console, const char *routine, int first, int second) {
    ct_sms_call(&((sms *)console)->console, routine, first, second);
}

static void set_intensity(ct_console *console, int intensity) {
    call(console, "ct_set_intensity", intensity, 0);
}

static void start(ct_console *console, int song, int seed, int intensity) {
    sms *s = (sms *)console;
    *s = (sms){.base = *console};
    ct_sms_console_init(&s->console, console->build->program, console->soundtrack->region);
    ct_psg_synth_init(&s->synth, s->console.image->is_game_gear);
    s->console.machine.on_port = on_port;
    s->console.machine.context = s;
    console->samples = s->synth.samples;
    call(console, "ct_init", 0, 0);
    call(console, "ct_seed", seed, 0);
    set_intensity(console, intensity);
    if (song != CT_NO_SONG)
        call(console, "ct_play", song, 0);
}

static void clear(ct_console *console) {
    ct_psg_synth_clear(&((sms *)console)->synth);
}

static void go_to(ct_console *console, int entry) {
    call(console, "ct_go_to", entry, 0);
}

static const uint8_t *variable(const ct_sms_console *running, const char *name) {
    return &running->machine.ram[ct_sms_routine(running->image, name) % CT_SMS_MODELLED_RAM];
}

// The call also brings every slot's priority up to date, which must not pass for a new effect there.
static ct_claim fire(ct_console *console, int effect, int priority) {
    const ct_sms_console *running = &((sms *)console)->console;
    const uint8_t *slots = variable(running, "ct_slot_0");
    size_t slot_bytes = ct_sms_routine(running->image, "SLOT_BYTES");
    g_autofree uint8_t *before = g_memdup2(slots, CT_PSG_TONES * slot_bytes);
    int age = ct_sms_routine(running->image, "AGES_LAZILY") ? *variable(running, "ct_age") : 0;
    for (size_t slot = 0; slot < CT_PSG_TONES; slot++) {
        uint8_t *old = &before[slot * slot_bytes + ct_sms_routine(running->image, "PRIORITY_AT")];
        *old = MIN(*old + age, UINT8_MAX);
    }
    call(console, "ct_play_effect", effect, priority);
    return ct_live_psg_claim(console->soundtrack->effects->pdata[effect], before, slots, slot_bytes);
}

// Where an address lies in the effects' bytes, or -1 for a free slot's.
static int effect_offset(const ct_sms_image *image, int address) {
    int fixed = ct_sms_effect_offset(image, image->fixed_effects);
    if (address == ct_sms_routine(image, "ct_no_effect"))
        return -1;
    if (address >= CT_SMS_BANK_AT)
        return fixed + address - ct_sms_routine(image, "ct_more_records");
    return address - ct_sms_routine(image, "ct_records");
}

static ct_live_psg_slot read_slot(const ct_sms_console *running, int tone, int effect) {
    const ct_sms_image *image = running->image;
    const uint8_t *slot = variable(running, "ct_slot_0") + (size_t)tone * ct_sms_routine(image, "SLOT_BYTES");
    int offset = effect_offset(image, slot[0] | slot[1] << 8);
    if (offset < 0)
        return (ct_live_psg_slot){.effect = CT_NO_EFFECT};
    ct_sms_effect_record record = ct_sms_read_effect_record(&image->effects, offset);
    return (ct_live_psg_slot){effect, slot[ct_sms_routine(image, "PRIORITY_AT")], record.has_tone,
                              record.has_noise, record.has_clock};
}

static void find_owners(ct_console *console, int owners[CT_LIVE_CHANNELS]) {
    ct_live_psg_slot slots[CT_PSG_TONES];
    for (int tone = 0; tone < CT_PSG_TONES; tone++)
        slots[tone] = read_slot(&((sms *)console)->console, tone, owners[tone]);
    ct_live_psg_owners(slots, owners);
}

static void stop_effects(ct_console *console) {
    call(console, "ct_stop_effects", 0, 0);
}

static int run_frame(ct_console *console) {
    sms *s = (sms *)console;
    int cycles = ct_sms_update(&s->console);
    int64_t end = ++s->frames * ct_psg_frame_clocks(console->soundtrack->region);
    s->console.machine.cycles = MAX(s->console.machine.cycles, end);
    catch_up(s);
    return cycles;
}

const ct_console_kind ct_sms_live = {sizeof(sms),
                                     CT_PSG_CHANNELS,
                                     ct_psg_voice_name,
                                     CT_SMS_USUAL_PRIORITY,
                                     .lower_wins = true,
                                     .start = start,
                                     .clear = clear,
                                     .set_intensity = set_intensity,
                                     .go_to = go_to,
                                     .fire = fire,
                                     .stop_effects = stop_effects,
                                     .find_owners = find_owners,
                                     .run_frame = run_frame};
