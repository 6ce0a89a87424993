// Finds a log's frame rate. A VGM has times, not frames, but a driver makes its writes in one burst a frame.
// So a rate *fits* if nearly all the gaps between bursts are a whole number of its frames.
#include "formats/vgm/reader.h"

enum { FITTING_PERCENT = 90 };

void ct_vgm_count_write(ct_vgm_gaps *gaps, int64_t now) {
    int64_t gap = now - gaps->burst_start;
    if (now - gaps->last_write >= CT_VGM_BURST_SAMPLES / 2 && gap >= CT_VGM_BURST_SAMPLES) {
        if (gap < CT_VGM_LONGEST_GAP)
            gaps->counts[gap]++;
        gaps->burst_start = now;
    }
    gaps->last_write = now;
}

bool ct_vgm_fits_rate(const ct_vgm_gaps *gaps, double rate_hz, double tolerance) {
    double frame = CT_VGM_SAMPLE_HZ / rate_hz;
    int64_t fitting = 0, all = 0;
    for (int gap = 1; gap < CT_VGM_LONGEST_GAP; gap++) {
        all += gaps->counts[gap];
        if (gap > frame / 2 && fabs(remainder(gap, frame)) <= tolerance)
            fitting += gaps->counts[gap];
    }
    return 100 * fitting >= FITTING_PERCENT * all;
}

// The mean rate over the gaps that are about a whole number of such frames.
static double refine_rate(const ct_vgm_gaps *gaps, double frame) {
    double samples = 0, frames = 0;
    for (int gap = 1; gap < CT_VGM_LONGEST_GAP; gap++) {
        if (fabs(remainder(gap, frame)) < frame / 20) {
            samples += (double)gap * gaps->counts[gap];
            frames += round(gap / frame) * gaps->counts[gap];
        }
    }
    return CT_VGM_SAMPLE_HZ * frames / samples;
}

// The commonest gap is a whole number of frames. Returns the lowest rate that fits, whole or not, or 0.
static double find_any_rate(const ct_vgm_gaps *gaps) {
    int commonest = 1;
    for (int gap = 1; gap < CT_VGM_LONGEST_GAP; gap++)
        if (gaps->counts[gap] > gaps->counts[commonest])
            commonest = gap;
    for (int frames = 1; frames <= commonest / CT_VGM_BURST_SAMPLES; frames++) {
        double rate_hz = refine_rate(gaps, (double)commonest / frames);
        if (rate_hz >= CT_MIN_RATE_HZ && ct_vgm_fits_rate(gaps, rate_hz, 1))
            return rate_hz;
    }
    return 0;
}

// A tracker's log is exact to a sample or two. One of a running game is not, but has the console's rate.
double ct_vgm_choose_rate(const ct_vgm_gaps *gaps, int stated_hz, ct_region region) {
    const int likely[] = {stated_hz, ct_region_rate_hz(region), 60, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        if (likely[i] >= CT_MIN_RATE_HZ && likely[i] <= CT_MAX_RATE_HZ &&
            ct_vgm_fits_rate(gaps, likely[i], 2))
            return likely[i];
    double rate_hz = find_any_rate(gaps);
    return rate_hz > 0 ? rate_hz : ct_region_rate_hz(region);
}
