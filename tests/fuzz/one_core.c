// Stands in for OpenMP's library. On one thread, an input that has failed fails the same way again.
#include <omp.h>

int omp_get_max_threads(void) {
    return 1;
}
