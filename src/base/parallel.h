// Shares independent jobs out among the processor's cores, so that the result and the messages are those of a
// plain loop. OMP_NUM_THREADS limits the cores.
#pragma once

#include "base/diag.h"

// Returns false after an error. A job must change nothing that another reads or writes. It may run jobs of
// its own, which get the cores that are idle.
typedef bool ct_job(void *context, int number, ct_diags *diags);

// Runs the jobs from 0 up to `count`, and returns false if one has failed. `diags` gets their messages in the
// jobs' order, up to the first that has failed; the later ones may or may not have run. It may be NULL for
// jobs that have no messages.
bool ct_run_jobs(int count, ct_job *job, void *context, ct_diags *diags);
