// A score, built for the Master System and running on a console, for the tests of the driver's calls.
#pragma once

#include "psg_inputs.h"
#include "random_psg.h"

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
    ct_sms_console console;
} game;

static inline void open_game(game *g, const char *score, ct_build_options options) {
    g_free(import_score(&g->soundtrack, score, NULL));
    options.dialect = CT_SDAS;
    build_on(&ct_sms_target, &g->build, &g->soundtrack, options);
    start_sms(&g->console, &g->build, g->soundtrack.region);
}

static inline void close_game(game *g) {
    ct_sms_target.clear(&g->build);
    ct_soundtrack_clear(&g->soundtrack);
}

// `wanted` has, for each frame, the channel's period in hundreds.
static inline void expect_periods(game *g, int channel, const char *wanted) {
    g_autoptr(GString) heard = g_string_new(NULL);
    while (heard->len < strlen(wanted)) {
        ct_cell cells[CT_PSG_VOICES];
        hear_sms(&g->console, cells);
        g_string_append_c(heard, (char)(cells[channel].level ? '0' + cells[channel].pitch / 100 : '.'));
        ct_sms_call(&g->console, "PSGSFXFrame", 0, 0);
    }
    assert_string_equal(heard->str, wanted);
}
