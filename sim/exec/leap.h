/* Takes a scout over many laps of a loop at once, by advancing its registers by their constant steps.
 *
 * Two laps give the steps, and how soon a comparison will come out differently or a register wrap. The scout lands
 * short of that and runs a third lap, which must go just as the first two foretold; else it tries a shorter leap.
 * A lap may be several trips round the loop, so that buffers which take turns repeat too. */
#pragma once

#include "sim/exec/scout.h"

struct leaper *leaper_new(const struct executor *executor);
void leaper_free(struct leaper *leaper);

/* Call when the scout has taken a backward branch. It moves on, with or without a leap, but not past `instructions`. */
enum scout_state leaper_try(struct leaper *leaper, struct scout *scout, uint32_t branch, double instructions);

/* Makes it try each loop at the next chance, however often it has failed there. */
void leaper_forget_waits(struct leaper *leaper);

/* One lap of the last leap. */
struct tally leaper_lap(const struct leaper *leaper);
