// Before each write, every synthesiser is run up to the write's time, so that all of them keep in step. Each
// makes samples at its own rate, in an array of its own. They are mixed at the rate of the fastest. A slower
// chip's sample is held until its next, as the chip's own output would be.
#include "build/renderer.h"

#include <math.h>

static int cycles_a_sample(const ct_target *target, const ct_chip *chip) {
    return ct_chip_divider(target, chip) * chip->synth->cycles_a_sample;
}

static int least_cycles_a_sample(const ct_target *target, const ct_soundtrack *soundtrack) {
    int least = G_MAXINT;
    for (const ct_chip *const *chip = target->chips; *chip; chip++)
        if (ct_soundtrack_needs_chip(soundtrack, *chip))
            least = MIN(least, cycles_a_sample(target, *chip));
    return least;
}

double ct_sample_rate_hz(const ct_target *target, const ct_soundtrack *soundtrack) {
    return target->machine->clock(soundtrack).hz / least_cycles_a_sample(target, soundtrack);
}

// All of a build's tracks get the same gain, so that they keep their balance.
static float find_gain(const ct_target *target, const ct_soundtrack *soundtrack) {
    float headroom_db = 0;
    for (const ct_chip *const *chip = target->chips; *chip; chip++)
        if (ct_soundtrack_needs_chip(soundtrack, *chip))
            headroom_db = MAX(headroom_db, (*chip)->synth->headroom_db);
    return powf(10, -headroom_db / 20);
}

ct_renderer *ct_renderer_new(const ct_target *target, ct_machine *machine) {
    const ct_song *song =
        machine->track == CT_NO_TRACK ? NULL : ct_soundtrack_track(machine->soundtrack, machine->track);
    ct_renderer *r = g_new(ct_renderer, 1);
    *r = (ct_renderer){.sides = ct_target_sides(target, machine->soundtrack),
                       .cycles_a_sample = least_cycles_a_sample(target, machine->soundtrack)};
    r->gain = find_gain(target, machine->soundtrack);
    for (const ct_chip *const *chip = target->chips; *chip; chip++) {
        if (song ? !ct_song_find_chip(song, *chip) : !ct_soundtrack_needs_chip(machine->soundtrack, *chip))
            continue;
        const ct_synth_kind *kind = (*chip)->synth;
        ct_synth setup = {machine->region, ct_machine_memory(machine), kind->has_stereo ? r->sides : 1,
                          .samples = CT_ARRAY_OF(float)};
        r->chips[r->chip_count++] =
            (ct_rendered_chip){*chip, ct_synth_new(kind, setup), ct_target_first_channel(target, *chip),
                               .divider = ct_chip_divider(target, *chip)};
    }
    // A lone chip with the right rate and sides needs no mixing, so its samples are the renderer's.
    const ct_rendered_chip *first = r->chips;
    if (r->chip_count == 1 && r->gain == 1 && first->synth->sides == r->sides &&
        cycles_a_sample(target, first->chip) == r->cycles_a_sample)
        r->samples = g_array_ref(first->synth->samples);
    else
        r->samples = CT_ARRAY_OF(float);
    return r;
}

void ct_renderer_free(ct_renderer *r) {
    for (int number = 0; number < r->chip_count; number++) {
        g_array_unref(r->chips[number].synth->samples);
        g_free(r->chips[number].synth);
    }
    g_array_unref(r->samples);
    g_free(r);
}

// While the sound is unheard, each synthesiser is told that all is muted, so that it drops any sample that it
// has been given to play.
static void run_chips(ct_renderer *r, int64_t time) {
    if (!r->is_unheard)
        r->heard_cycles += MAX(time - r->time, 0);
    r->time = MAX(r->time, time);
    for (ct_rendered_chip *own = r->chips; own < r->chips + r->chip_count; own++) {
        int64_t due = r->heard_cycles / own->divider;
        int muted = r->muted >> own->first_channel;
        own->synth->muted = r->is_unheard ? ~0 : muted;
        own->chip->synth->run(own->synth, (int)(due - own->cycles));
        own->synth->muted = muted;
        own->cycles = due;
    }
}

void ct_renderer_write(void *renderer, ct_chip_write write) {
    ct_renderer *r = renderer;
    for (ct_rendered_chip *own = r->chips; own < r->chips + r->chip_count; own++) {
        if (own->chip != write.chip)
            continue;
        run_chips(r, write.time);
        own->chip->synth->write(own->synth, write.address, write.value);
        own->was_written = true;
    }
}

// Adds the chip's share of `count` samples to `out`. A mono chip is heard on both sides.
static void mix_chip(const ct_renderer *r, ct_rendered_chip *own, float *out, int count) {
    GArray *samples = own->synth->samples;
    int period = own->divider * own->chip->synth->cycles_a_sample, sides = own->synth->sides, taken = 0;
    float level = r->gain * (r->chip_count > 1 ? own->chip->synth->level : 1);
    for (int sample = 0; sample < count; sample++) {
        own->held_cycles += r->cycles_a_sample;
        if (own->held_cycles >= period) {
            own->held_cycles -= period;
            own->held[0] = g_array_index(samples, float, taken);
            own->held[1] = g_array_index(samples, float, taken + sides - 1);
            taken += sides;
        }
        for (int side = 0; side < r->sides; side++)
            out[sample * r->sides + side] += level * own->held[side];
    }
    g_array_remove_range(samples, 0, taken);
}

void ct_renderer_advance(ct_renderer *r, int64_t time) {
    run_chips(r, time);
    int count = (int)(r->heard_cycles / r->cycles_a_sample - r->mixed_samples);
    if (!count || r->samples == r->chips[0].synth->samples)
        return;
    guint from = r->samples->len;
    g_array_set_size(r->samples, from + count * r->sides);
    for (int number = 0; number < r->chip_count; number++)
        mix_chip(r, &r->chips[number], &g_array_index(r->samples, float, from), count);
    r->mixed_samples += count;
}

void ct_renderer_end_frame(ct_renderer *r, int64_t time) {
    ct_renderer_advance(r, time);
    r->has_streamed = false;
    for (ct_rendered_chip *own = r->chips; own < r->chips + r->chip_count; own++) {
        if (own->chip->plays_clips && own->was_written) {
            r->has_streamed = true;
        } else if (own->chip->plays_clips) {
            g_autofree ct_synth *old = own->synth;
            own->synth = ct_synth_new(own->chip->synth, *old);
        }
        own->was_written = false;
    }
}
