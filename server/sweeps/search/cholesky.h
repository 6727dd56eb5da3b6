/* Solves with a symmetric, positive definite matrix A, as U'U. It is worked out here: LAPACK's last bits depend on the
 * BLAS and the processor. Factorizing takes O(n^3), and the rest O(n^2). */
#pragma once

#include <stddef.h>

enum { CHOLESKY_ROWS_MAX = 256 };

struct cholesky {
    size_t count;
    double rows[CHOLESKY_ROWS_MAX][CHOLESKY_ROWS_MAX + 8]; /* U; padded for the cache */
    double log_determinant;
};

/* Turns A, of which the rows hold the upper triangle, into U. `noise` is added to the diagonal. */
void cholesky_factorize(struct cholesky *factor, double noise);

/* Solves U'x = vector in place, and returns x'x. */
double cholesky_whiten(const struct cholesky *factor, double *vector);

/* Solves Ax = vector in place. */
void cholesky_solve(const struct cholesky *factor, double *vector);
