// Jobs on several cores give what a plain loop would. test_cores.sh compares whole builds.
#include "support.h"

#include "base/parallel.h"

#include <omp.h>
#include <stdatomic.h>

enum { CORES = 4, JOBS = 40, INNER_JOBS = 5, MOST_WAIT_MS = 10000 };

// The earlier jobs take longer, so that they end after the later ones.
static bool warn_or_fail(void *first_failure, int number, ct_diags *diags) {
    g_usleep((gulong)(JOBS - number) * 50);
    ct_warn(diags, "job", "%d", number);
    return number < *(const int *)first_failure || ct_error(diags, "%d fails", number);
}

static char *messages_on(int cores, int first_failure) {
    omp_set_num_threads(cores);
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    ct_diags_set_file(&diags, "song.txt");
    assert_int_equal(ct_run_jobs(JOBS, warn_or_fail, &first_failure, &diags), first_failure >= JOBS);
    assert_int_equal(diags.list->len, first_failure >= JOBS ? JOBS : first_failure + 2);
    assert_string_equal(((ct_diag *)diags.list->pdata[diags.list->len - 1])->where, "song.txt");
    return messages_of(&diags);
}

static void messages_come_in_order_and_end_with_the_first_error(void **state) {
    (void)state;
    static const int first_failures[] = {0, 7, JOBS - 1, JOBS};
    for (size_t i = 0; i < G_N_ELEMENTS(first_failures); i++) {
        g_autofree char *one = messages_on(1, first_failures[i]);
        g_autofree char *several = messages_on(CORES, first_failures[i]);
        assert_string_equal(several, one);
    }
}

// Fails unless all the cores come to be in such a job at once.
static bool meet(void *arrivals, G_GNUC_UNUSED int number, G_GNUC_UNUSED ct_diags *diags) {
    ++*(atomic_int *)arrivals;
    for (int waited = 0; *(atomic_int *)arrivals < CORES && waited < MOST_WAIT_MS; waited++)
        g_usleep(1000);
    return *(atomic_int *)arrivals == CORES;
}

static bool count_run(void *runs, int number, G_GNUC_UNUSED ct_diags *diags) {
    ((int *)runs)[number]++;
    return true;
}

static bool run_inner_jobs(void *runs, int number, ct_diags *diags) {
    return ct_run_jobs(INNER_JOBS, count_run, ((int(*)[INNER_JOBS])runs)[number], diags);
}

static void nested_jobs_run_once_each_and_give_their_cores_back(void **state) {
    (void)state;
    omp_set_num_threads(CORES);
    int runs[JOBS][INNER_JOBS] = {{0}};
    assert_true(ct_run_jobs(JOBS, run_inner_jobs, runs, NULL));
    for (int job = 0; job < JOBS * INNER_JOBS; job++)
        assert_int_equal(runs[job / INNER_JOBS][job % INNER_JOBS], 1);
    assert_true(ct_run_jobs(0, count_run, NULL, NULL));
    atomic_int arrivals = 0;
    assert_true(ct_run_jobs(CORES, meet, &arrivals, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_come_in_order_and_end_with_the_first_error),
        cmocka_unit_test(nested_jobs_run_once_each_and_give_their_cores_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
