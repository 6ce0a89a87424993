// Times the encoder's vector and portable paths on a mono recording, and prints their CPU seconds for a
// trained table, training included, and then for SONAR's. Fails if their bytes differ.
#include "codec/trellis.h"

#include <sndfile.h>
#include <stdio.h>
#include <time.h>

static double encode(ct_passage passage, bool trains, ct_trellis_step *step) {
    clock_t start = clock();
    ct_delta_table table;
    ct_delta_table_of_nibbles(&table, CT_SONAR_DELTAS);
    if (trains)
        ct_train_deltas(&table, &passage, 1, step, (ct_progress){0});
    g_auto(ct_trellis) trellis;
    ct_trellis_init(&trellis, &table, step);
    ct_trellis_encode(&trellis, &passage, 1, (ct_progress){0});
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int count, char **arguments) {
    SF_INFO format = {0};
    SNDFILE *sound = count == 2 ? sf_open(arguments[1], SFM_READ, &format) : NULL;
    if (!sound || format.channels != 1) {
        (void)fputs("usage: bench_trellis MONO.wav\n", stderr);
        return 2;
    }
    g_autofree int16_t *samples = g_new(int16_t, format.frames);
    size_t size = sf_read_short(sound, samples, format.frames) / 2;
    sf_close(sound);
    g_autofree uint8_t *fast = g_malloc(size), *portable = g_malloc(size);
    for (int trains = 1; trains >= 0; trains--) {
        printf("%f ", encode((ct_passage){samples, fast, size, CT_SILENT_LEVEL}, trains, ct_fastest_step()));
        printf("%f\n",
               encode((ct_passage){samples, portable, size, CT_SILENT_LEVEL}, trains, ct_step_portable));
        if (memcmp(fast, portable, size) != 0)
            return 1;
    }
    return 0;
}
