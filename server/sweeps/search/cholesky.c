/* Works along rows, which the compiler can vectorize without reordering a sum. */
#include "server/sweeps/search/cholesky.h"

#include "base/series.h"

#include <math.h>

static void subtract_scaled(double *restrict from, const double *restrict row, double scale, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        from[i] -= scale * row[i];
}

void cholesky_factorize(struct cholesky *factor, double noise)
{
    const size_t n = factor->count;
    factor->log_determinant = 0;
    for (size_t i = 0; i < n; i++) {
        double *row = factor->rows[i];
        for (size_t k = 0; k < i; k++)
            subtract_scaled(row, factor->rows[k], factor->rows[k][i], i, n);
        row[i] = fmax(row[i], 0) + noise;
        factor->log_determinant += series_log(row[i]);
        const double scale = 1 / sqrt(row[i]);
        for (size_t j = i; j < n; j++)
            row[j] *= scale;
    }
}

double cholesky_whiten(const struct cholesky *factor, double *vector)
{
    double squares = 0;
    for (size_t i = 0; i < factor->count; i++) {
        const double *row = factor->rows[i];
        vector[i] /= row[i];
        subtract_scaled(vector, row, vector[i], i + 1, factor->count);
        squares += vector[i] * vector[i];
    }
    return squares;
}

void cholesky_solve(const struct cholesky *factor, double *vector)
{
    cholesky_whiten(factor, vector);
    for (size_t i = factor->count; i-- > 0;) {
        double rest = vector[i];
        for (size_t j = i + 1; j < factor->count; j++)
            rest -= factor->rows[i][j] * vector[j];
        vector[i] = rest / factor->rows[i][i];
    }
}
