// On a 50 Hz console the driver runs six ticks in five frames and retunes every period. Frames that the
// hardware shapes are left to the check on NTSC, as its units keep their own time.
#include "target/nes/verify.h"

#include "emulate/apu_listener.h"

#include <math.h>

enum { FRAMES_FOR_AN_EXTRA_TICK = 5 };

// Half a period, and what the driver's 256ths may add.
static const double PERIOD_TOLERANCE = 0.55;

static void on_sound(void *context, int address, uint8_t value) {
    ct_apu_listener_write(context, address, value);
}

static bool sounds_like(const ct_cell *got, const ct_timeline *timeline, int frame, int voice,
                        ct_region region) {
    const ct_cell *wanted = ct_timeline_cell(timeline, frame, voice);
    double ratio = voice == CT_NOISE ? 1 : (double)ct_nes_clock_hz(region) / ct_nes_clock_hz(CT_NTSC);
    if (wanted->flags & CT_SHAPED || wanted->unit)
        return true;
    return got->level == wanted->level &&
           (!wanted->level || fabs(got->pitch + 1 - (wanted->pitch + 1) * ratio) <= PERIOD_TOLERANCE);
}

static int frame_at(const GArray *path, int tick) {
    return g_array_index(path, int, MIN(tick, (int)path->len - 1));
}

static bool verify_track(ct_nes_machine *machine, const ct_song *song, int track, ct_region region,
                         int frames_before, ct_diags *diags) {
    const ct_timeline *timeline = &song->timeline;
    g_autoptr(GArray) path = ct_song_path(song, &(ct_steering){0}, ct_timeline_frames(timeline) + 2);
    ct_apu_listener apu;
    ct_cell got[CT_NES_VOICES];
    ct_apu_listener_init(&apu);
    machine->on_sound = on_sound;
    machine->context = &apu;
    bool runs =
        ct_nes_machine_call_x(machine, machine->program->init, track, ct_nes_init_x(track, region)) >= 0;
    for (int frame = frames_before, tick = 0; tick <= ct_timeline_frames(timeline); frame++, tick++) {
        // The extra tick is not heard, except on a voice that the music writes itself.
        int extra = (frame + 1) % FRAMES_FOR_AN_EXTRA_TICK == 0;
        runs = runs && ct_nes_machine_call(machine, machine->program->play, 0) >= 0;
        ct_apu_listener_end_frame(&apu, got);
        for (int voice = 0; voice < CT_NES_TONES; voice++) {
            if (runs && (sounds_like(&got[voice], timeline, frame_at(path, tick), voice, region) ||
                         sounds_like(&got[voice], timeline, frame_at(path, tick + extra), voice, region)))
                continue;
            g_autofree char *what =
                g_strdup_printf("on %s the driver %s %s", ct_region_name(region),
                                runs ? "misplays" : "crashes before", ct_nes_voice_name(voice));
            return ct_nes_report_fault(song, frame_at(path, tick), what, diags);
        }
        tick += extra;
    }
    return true;
}

bool ct_nes_verify_regions(const ct_nes_program *program, const ct_soundtrack *soundtrack, bool starts_late,
                           ct_costs *costs, ct_diags *diags) {
    for (ct_region region = CT_PAL; region < CT_REGIONS; region++) {
        for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
            const ct_song *song = ct_soundtrack_track(soundtrack, track);
            ct_nes_machine machine;
            ct_nes_machine_init(&machine, program, track);
            if (!verify_track(&machine, song, track, region, starts_late && !song->is_effect, diags))
                return false;
            costs->stack_bytes = MAX(costs->stack_bytes, 0xFF - machine.cpu.lowest_s);
        }
    }
    return true;
}
