// Times the encoder's vector and portable paths on a mono recording, and prints their CPU seconds for
// trained tables, training included, and then for SONAR's. Fails if their bytes differ.
#include "codec/trellis.h"

#include <sndfile.h>
#include <stdio.h>
#include <time.h>

static double encode(ct_passage passage, bool trains, const ct_inner_loops *loops) {
    clock_t start = clock();
    ct_codebook book = {.format = {.code_samples = 2, .tables = 6, .block_codes = 64}};
    if (trains)
        ct_train_deltas(&book, &passage, 1, (ct_encoder){.loops = loops});
    else
        ct_codebook_of_nibbles(&book, CT_SONAR_DELTAS);
    ct_trellis_encode(&book, &passage, 1, CT_FULL_SEARCH, (ct_encoder){.loops = loops});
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
    g_autofree ct_code *fast = g_new(ct_code, size), *portable = g_new(ct_code, size);
    for (int trains = 1; trains >= 0; trains--) {
        printf("%f ", encode((ct_passage){samples, fast, size, CT_SILENT_LEVEL}, trains, ct_fastest_loops()));
        printf("%f\n",
               encode((ct_passage){samples, portable, size, CT_SILENT_LEVEL}, trains, &ct_portable_loops));
        if (memcmp(fast, portable, size * sizeof *fast) != 0)
            return 1;
    }
    return 0;
}
