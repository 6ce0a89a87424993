// How long work tells its caller where it has got to.
#pragma once

typedef struct {
    void (*report)(void *context, const char *stage, int done, int total); // may be NULL
    void *context;
} ct_progress;

static inline void ct_progress_report(ct_progress progress, const char *stage, int done, int total) {
    if (progress.report)
        progress.report(progress.context, stage, done, total);
}
