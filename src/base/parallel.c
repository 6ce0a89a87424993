// The calling thread takes jobs in order, and starts a worker to do the same whenever a core is idle. Workers
// end with their last job, so none waits or spins, and each has the priority of the thread that started it.
#include "base/parallel.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    ct_job *job;
    void *context;
    int count;
    ct_diags *diags; // by job, or NULL
    atomic_int next;
    atomic_int first_failure; // `count` if there is none
} batch;

// In the whole program: the workers, less the threads that are only waiting for theirs.
static atomic_int busy_workers;

static bool claim_core(void) {
    for (int busy = busy_workers; busy < omp_get_max_threads() - 1;)
        if (atomic_compare_exchange_weak(&busy_workers, &busy, busy + 1))
            return true;
    return false;
}

// Returns false if no job is left that is worth running.
static bool run_next(batch *b) {
    int number = b->next++;
    if (number >= b->first_failure)
        return false;
    if (b->job(b->context, number, b->diags ? &b->diags[number] : NULL))
        return true;
    for (int first = b->first_failure; number < first;)
        if (atomic_compare_exchange_weak(&b->first_failure, &first, number))
            break;
    return false;
}

static void *work(void *b) {
    while (run_next(b))
        continue;
    busy_workers--;
    return NULL;
}

// Where the system refuses a thread, the others do its share.
static void start_workers(batch *b, GPtrArray *workers) {
    for (int waiting = b->first_failure - b->next - 1; waiting > 0 && claim_core(); waiting--) {
        GThread *worker = g_thread_try_new("job", work, b, NULL);
        if (!worker) {
            busy_workers--;
            return;
        }
        g_ptr_array_add(workers, worker);
    }
}

static void run_batch(batch *b) {
    // GLib takes a lock the first time that it reads a number. If another thread holds that lock, the wait
    // sets errno, and a good number is then refused. So the first one is read before there are any workers.
    (void)g_ascii_strtoll("0", NULL, 10);
    g_autoptr(GPtrArray) workers = g_ptr_array_new();
    do
        start_workers(b, workers);
    while (run_next(b));
    if (!workers->len)
        return;
    busy_workers--;
    for (guint i = 0; i < workers->len; i++)
        g_thread_join(workers->pdata[i]);
    busy_workers++;
}

bool ct_run_jobs(int count, ct_job *job, void *context, ct_diags *diags) {
    g_autofree ct_diags *own = diags ? g_new(ct_diags, count) : NULL;
    for (int number = 0; own && number < count; number++) {
        ct_diags_init(&own[number]);
        ct_diags_set_file(&own[number], diags->where);
    }
    batch b = {job, context, count, own, 0, count};
    run_batch(&b);
    for (int number = 0; own && number < count; number++) {
        if (number <= b.first_failure)
            ct_diags_append(diags, &own[number]);
        ct_diags_clear(&own[number]);
    }
    return b.first_failure == count;
}
