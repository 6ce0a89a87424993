// Patches come from TFM Music Maker's .tfi and DefleMask's .dmp, which Furnace also writes. Both have a byte
// for each number, and the operators in the order of the chip's registers. Drums come from any recording.
#include "chips/ym2612/files.h"

#include "chips/ym2612/ym2612.h"
#include "formats/audio/recording.h"

#include <math.h>
#include <soxr.h>

// Where a format keeps each number, or -1. Those of an operator count from its start.
typedef struct {
    int algorithm, feedback, vibrato, tremolo;
    int first_operator, operator_bytes;
    int multiple, detune, attenuation, scaling, attack, decay, sustain, release, sustain_level, ssg,
        has_tremolo;
} layout;

static const layout TFI = {0, 1, -1, -1, 2, 10, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1};
// A .dmp's header is its version, from version 11 its system, and 1 for FM. The layout starts after that.
static const layout DMP = {2, 1, 0, 3, 4, 11, 0, 8, 1, 7, 2, 3, 9, 5, 4, 10, 6};
enum {
    TFI_BYTES = 42,
    DMP_BYTES = 48,
    DMP_WITH_SYSTEM = 11,
    DMP_MEGA_DRIVE = 2,
    DMP_ARCADE = 8,
    DMP_NEO_GEO = 9
};

static int number_at(const uint8_t *bytes, int at, int bits) {
    return at < 0 ? 0 : bytes[at] & ((1 << bits) - 1);
}

static ct_ym_patch unpack(const uint8_t *in, const layout *l) {
    // The files count a detune from -3 up, and the chip has a sign bit.
    static const uint8_t DETUNES[] = {7, 6, 5, 0, 1, 2, 3, 4};
    static const int ORDER[] = {0, 2, 1, 3};
    ct_ym_patch patch = {.algorithm = number_at(in, l->feedback, 3) << 3 | number_at(in, l->algorithm, 3),
                         .depths = number_at(in, l->tremolo, 2) << 4 | number_at(in, l->vibrato, 3)};
    in += l->first_operator;
    for (int i = 0; i < CT_YM_OPERATORS; i++, in += l->operator_bytes) {
        uint8_t *out = patch.operators[ORDER[i]];
        out[CT_YM_MULTIPLE] = DETUNES[number_at(in, l->detune, 3)] << 4 | number_at(in, l->multiple, 4);
        out[CT_YM_ATTENUATION] = number_at(in, l->attenuation, 7);
        out[CT_YM_ATTACK] = number_at(in, l->scaling, 2) << 6 | number_at(in, l->attack, 5);
        out[CT_YM_DECAY] = number_at(in, l->has_tremolo, 1) << 7 | number_at(in, l->decay, 5);
        out[CT_YM_SUSTAIN] = number_at(in, l->sustain, 5);
        out[CT_YM_RELEASE] = number_at(in, l->sustain_level, 4) << 4 | number_at(in, l->release, 4);
        out[CT_YM_SSG] = number_at(in, l->ssg, 4);
    }
    return patch;
}

static bool is_fm_dmp(const uint8_t *in, size_t size) {
    if (size != DMP_BYTES + 2 && size != DMP_BYTES + 3)
        return false;
    if (in[0] < DMP_WITH_SYSTEM)
        return in[1] == 1;
    int system = in[1] & 0x3F; // the top bits choose the special mode
    return in[0] == DMP_WITH_SYSTEM && in[2] == 1 &&
           (system == DMP_MEGA_DRIVE || system == DMP_ARCADE || system == DMP_NEO_GEO);
}

void ct_ym_read_patch_file(tune_score *score, const char *path, GBytes *content, uint8_t *bytes) {
    size_t size = 0;
    const uint8_t *in = g_bytes_get_data(content, &size);
    ct_ym_patch patch = {0};
    if (ct_has_suffix(path, ".tfi") && size == TFI_BYTES)
        patch = unpack(in, &TFI);
    else if (ct_has_suffix(path, ".dmp") && is_fm_dmp(in, size))
        patch = unpack(in + size - DMP_BYTES, &DMP);
    else
        tune_fail(&score->in,
                  "%s is neither a .tfi of %d bytes nor a .dmp with four FM operators; save the instrument "
                  "as one of those",
                  path, TFI_BYTES);
    memcpy(bytes, &patch, sizeof patch);
}

static void keep_samples(void *array, const float *samples, int count) {
    g_array_append_vals(array, samples, count);
}

void ct_ym_read_drum_file(tune_score *score, const char *path, GBytes *content, GByteArray *bytes) {
    enum { MOST_SECONDS = 60 };
    tune_lexer *in = &score->in;
    g_auto(ct_soundtrack) recording = {0};
    ct_soundtrack_init(&recording);
    const ct_file_format *format = ct_format_by_suffix(path);
    bool is_read = format && format->is_streamed &&
                   ct_import(&recording, path, content, &(ct_import_options){0}, in->diags);
    g_autofree ct_clip *clip = is_read && recording.clips->len
                                   ? ct_whole_clip(&recording, ct_soundtrack_track(&recording, 0))
                                   : NULL;
    g_autoptr(GArray) samples = CT_ARRAY_OF(float);
    if (!clip || clip->is_dpcm || clip->frames > (int64_t)MOST_SECONDS * clip->rate_hz ||
        !ct_read_clip(clip, 0, clip->frames, (ct_audio_sink){keep_samples, samples}, in->diags)) {
        tune_fail(in, "a drum is a recording of up to %d seconds, such as a .wav; choose another file",
                  MOST_SECONDS);
        return;
    }
    size_t count = (size_t)ceil((double)samples->len * CT_YM_USUAL_DRUM_HZ / clip->rate_hz);
    g_autofree float *resampled = g_new0(float, count + 1);
    soxr_oneshot(clip->rate_hz, CT_YM_USUAL_DRUM_HZ, 1, samples->data, samples->len, NULL, resampled, count,
                 &count, NULL, NULL, NULL);
    g_byte_array_set_size(bytes, count);
    for (size_t i = 0; i < count; i++)
        bytes->data[i] = (uint8_t)lroundf(fminf(fmaxf((resampled[i] + 1) * CT_YM_DAC_MIDDLE, 0), UINT8_MAX));
}
