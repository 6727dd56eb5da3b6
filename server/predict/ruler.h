/* An axis as a prediction sees it: names, or numbers with room between them. */
#pragma once

#include "server/sweeps/study.h"

struct ruler {
    const struct axis *axis;
    const struct column *column;
    double *numbers; /* of each listed value, sizes in bytes; NULL for names */
    double *sorted;  /* the different ones, from the least */
    size_t count;    /* of those */
    bool is_whole;   /* a count or a size. A parameter is taken for one if all its listed values are whole */
};

/* One for each of the sweep's axes. */
struct ruler *rulers_new(const struct study *study);
void rulers_free(struct ruler *rulers);

/* A value on an axis. */
struct axis_place {
    int index;     /* of the first listed value that equals it, or AXIS_UNSET for a number between two */
    double number; /* NaN for a name */
};

struct axis_place ruler_listed(const struct ruler *ruler, size_t index);
bool axis_place_equal(struct axis_place a, struct axis_place b);

/* Fails for a value that the axis does not span, or that its key cannot have on `gpu`. */
bool ruler_find(const struct ruler *ruler, const struct config *gpu, struct value value, struct axis_place *place,
                struct error *err);

struct ruler_gap {
    struct axis_place below, above;
    double share; /* of the way between their features */
};

/* The listed values around a number that lies between two. */
struct ruler_gap ruler_gap_at(const struct ruler *ruler, struct axis_place place);

/* What a regression learns from: a name's index, a number's logarithm, or its rank where not all are positive. */
double ruler_feature(const struct ruler *ruler, struct axis_place place);
