/* A hazard: two instructions whose result on hardware depends on timing, because something that must stand between them
 * is missing. */
#pragma once

#include "base/json.h"

#define HAZARD_KINDS(X) X(wait) X(wait_states) X(lds_race)

enum hazard_kind {
#define X(name) HAZARD_##name,
    HAZARD_KINDS(X)
#undef X
};

struct hazard_insn {
    uint32_t address;
    char *text;
    char *file;    /* NULL without debug information, and in a listing */
    unsigned line; /* of that file or listing, or 0 */
};

struct hazard {
    enum hazard_kind kind;
    char *kernel;
    struct hazard_insn first, second;
    char *message; /* names the kernel, both instructions and the cure */
};

/* An empty array of struct hazard that frees its elements. */
GPtrArray *hazards_new(void);

/* Moves over those of `more` that `hazards` does not have yet. */
void hazards_take_new(GPtrArray *hazards, GPtrArray *more);

/* Each of these takes NULL for none. The texts are NULL where there is no hazard; free them with g_free. */
cJSON *hazards_to_json(const GPtrArray *hazards);
char *hazards_warning(const GPtrArray *hazards);
char *hazards_text(const GPtrArray *hazards); /* lines for a report */

/* "0x1a4, k.hip:12", with as much as is known. Free with g_free. */
char *hazard_place(const struct hazard_insn *insn);
