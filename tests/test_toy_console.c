// The toy chip from end to end: a .tune is compiled, verified and recorded as a WAV by code that knows the
// chip only through its interface. Its console has no processor, and writes each frame straight from the
// timeline.
#include "spectrum.h"
#include "support.h"
#include "toy_chip.h"

#include "build/verify.h"
#include "build/wav.h"

#include <sndfile.h>

const ct_chip *const CT_CHIPS[] = {&toy_chip, NULL};

// Half a second each of A-3, of A-4 at half the level on another voice, and of silence.
static const char SCORE[] = "tune 1\nconsole toy\nsong s\nspeed 30\nrows | toy1 | toy8\n"
                            "| A-3 wave=01FF |\n| --- | A-4 wave=01FF vol=64\n| | ---\n";

static ct_clock clock_of(const ct_soundtrack *soundtrack) {
    return (ct_clock){TOY_CLOCK_HZ, (double)TOY_CLOCK_HZ / soundtrack->rate_hz};
}

static double frame_seconds(const ct_soundtrack *soundtrack) {
    return 1.0 / soundtrack->rate_hz;
}

// The program is a mask of bits to spoil in every wave.
static void write_channel(const ct_machine *machine, int channel, const ct_cell *cell) {
    size_t wave_bytes = 0;
    const uint8_t *wave = g_bytes_get_data(machine->soundtrack->patches->pdata[cell->patch], &wave_bytes);
    uint8_t values[TOY_REGISTERS] = {cell->pitch, cell->pitch >> 8, cell->pitch >> 16, cell->level,
                                     wave_bytes};
    for (size_t at = 0; at < wave_bytes; at++)
        values[TOY_WAVE + at] = wave[at] ^ *(const int *)machine->program;
    for (int at = 0; at < TOY_REGISTERS; at++)
        ct_machine_write(machine, (ct_chip_write){&toy_chip, 0, channel * TOY_REGISTERS + at, values[at]});
}

static ct_call_result call(ct_machine *machine, ct_routine routine, int first, int second) {
    (void)first, (void)second;
    const ct_timeline *timeline = &ct_soundtrack_song(machine->soundtrack, 0)->timeline;
    int frame = ct_timeline_frame_at(timeline, (int)machine->updates);
    for (int channel = 0; routine == CT_CALL_UPDATE && channel < TOY_CHANNELS; channel++)
        write_channel(machine, channel, ct_timeline_cell(timeline, frame, channel));
    return (ct_call_result){0};
}

static const ct_machine_kind MACHINE = {sizeof(ct_machine), clock_of, .call = call};
static const ct_target TOY = {"toy", .chips = {&toy_chip}, .frame_seconds = frame_seconds,
                              .machine = &MACHINE};

static void its_listener_verifies_a_score(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    import_more(&soundtrack, SCORE, (ct_import_options){0});
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    for (int spoiled = 0; spoiled < 2; spoiled++) {
        g_autoptr(ct_machine) machine = ct_machine_new(&MACHINE, &spoiled, &soundtrack);
        assert_int_equal(ct_verify_tracks(&(ct_verifier){machine, .diags = &diags}, 0, 1, NULL), !spoiled);
    }
    g_autofree char *messages = messages_of(&diags);
    assert_contains(messages, "toy 1");
}

static void a_score_is_played_to_a_wav(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    import_more(&soundtrack, SCORE, (ct_import_options){0});
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    FILE *file = tmpfile();
    assert_true(ct_write_wav(fileno(file), &TOY, &(ct_build){.program = &(int){0}}, &soundtrack,
                             &(ct_take_options){.loops = 1}, &diags));

    enum { ROW = CT_WAV_RATE_HZ / 2, SETTLED = ROW / 4 };
    static float samples[3 * ROW];
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    SNDFILE *wav = sf_open_fd(fileno(file), SFM_READ, &(SF_INFO){0}, false);
    assert_int_equal(sf_read_float(wav, samples, G_N_ELEMENTS(samples)), G_N_ELEMENTS(samples));
    sf_close(wav);
    assert_int_equal(fclose(file), 0);

    const float *low = samples + SETTLED, *high = low + ROW, *rest = high + ROW;
    expect_near("the first pitch", analyse(low).strongest_hz, 440, 6);
    expect_near("the second pitch", analyse(high).strongest_hz, 880, 6);
    expect_near("the first level", rms(low, SPECTRUM_WINDOW), 1.0 / TOY_CHANNELS, 0.005);
    expect_near("the second level", rms(high, SPECTRUM_WINDOW), 0.5 / TOY_CHANNELS, 0.005);
    expect_near("the silence", rms(rest, SPECTRUM_WINDOW), 0, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(its_listener_verifies_a_score),
                                       cmocka_unit_test(a_score_is_played_to_a_wav)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
