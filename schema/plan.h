/* A plan is a workload with every choice made and every expression evaluated: what the simulator runs. */
#pragma once

#include "schema/asset.h"
#include "schema/collective.h"
#include "schema/config.h"
#include "schema/routing_tables.h"
#include "schema/scalar.h"

enum {
    PLAN_BUFFERS_MAX = 4096,
    PLAN_MODULES_MAX = 256,
    PLAN_TRANSFERS_MAX = 65536, /* in one list */
    PLAN_FIELDS_MAX = 8192,
    PLAN_LAUNCHES_MAX = 4096,
    PLAN_PARTS_MAX = 256,
    PLAN_PHASES_MAX = 16,
    PLAN_OUTPUT_ELEMENTS_MAX = 4096,
    PLAN_ARGS_MAX = 512,
    PLAN_ARG_OFFSET_MAX = 65536,
    PLAN_BLOCK_THREADS_MAX = 1024,
    PLAN_REPEAT_MAX = 1000000,
    PLAN_STREAM_MAX = 65535,
    PLAN_PAGE_BYTES = 4096, /* the least that a driver maps, and so the least by which a GPU notices an overrun */
};

#define PLAN_BUFFER_BYTES_MAX (1024 * GIB)
#define PLAN_LDS_BYTES_MAX GIB

enum init_kind {
    INIT_ZERO,
    INIT_RANDOM, /* fixed by the buffer's name */
    INIT_IOTA,
    INIT_FILL,
    INIT_FILE,
    INIT_CYCLE, /* u64 buffers: a pointer every `stride_bytes`, all on one random cycle */
    INIT_ROUTING,
};

/* Each aligned eight bytes of a file that hold `base` to `base + bytes` are a pointer that far into the buffer. */
struct plan_target {
    int buffer;
    uint64_t base, bytes;
};

/* A buffer's contents, as an initial or an expected value. */
struct plan_contents {
    enum init_kind kind;
    uint8_t fill[8];                /* INIT_FILL: one element */
    uint64_t stride_bytes;          /* INIT_CYCLE: a multiple of 8, at most the buffer's size */
    const uint8_t *data;            /* INIT_FILE: exactly the buffer's bytes, past any .npy header */
    char file_hash[HASH_TEXT_SIZE]; /* INIT_FILE */
    struct plan_target *targets;    /* INIT_FILE: by base */
    size_t target_count;
    struct routing_spec routing; /* INIT_ROUTING */
    enum routing_table table;    /* INIT_ROUTING */
};

/* What --verify compares a buffer with: |got - want| <= atol + rtol * |want|. */
struct plan_expectation {
    bool present;
    char *reference; /* a built-in's host function, or NULL for `contents` */
    struct plan_contents contents;
    double rtol, atol;
};

struct plan_buffer {
    char *name;
    enum scalar_type type;
    uint64_t count;
    struct plan_contents init;
    bool output;
    struct plan_expectation expect;
    uint64_t address; /* or 0 for any */
    char *variable;   /* NULL, or the device variable of `module` that the buffer stands for */
    size_t module;
    bool on_host;      /* it lies across the host's link */
    bool fine_grained; /* coherent with the host, which a float atomic cannot be before gfx942 */
};

static inline uint64_t plan_buffer_bytes(const struct plan_buffer *buffer)
{
    return buffer->count * scalar_bytes(buffer->type);
}

/* So many bytes into a buffer. */
struct plan_place {
    int buffer;
    uint64_t plus;
};

enum transfer_kind {
    TRANSFER_UNSTATED, /* a copy from the host whose bytes do not matter: the buffer keeps its own */
    TRANSFER_CONTENTS,
    TRANSFER_COPY,
};

/* So many, each `pitch` bytes after the one before. */
struct plan_stride {
    uint64_t count, pitch;
};

/* How a pitched transfer repeats its bytes: as rows, and those as slices. All zeros for any other transfer. */
struct plan_box {
    struct plan_stride rows, slices;
};

/* From the first row's start to the last one's end. */
static inline uint64_t plan_box_reach(struct plan_box box, uint64_t row_bytes)
{
    return box.rows.count
               ? (box.slices.count - 1) * box.slices.pitch + (box.rows.count - 1) * box.rows.pitch + row_bytes
               : row_bytes;
}

/* A copy or a fill between launches. It stays inside its buffers, or in a live plan their pages. */
struct plan_transfer {
    enum transfer_kind kind;
    struct plan_place to, from;
    uint64_t bytes;
    struct plan_box box;   /* only where it is unstated */
    enum scalar_type type; /* of the contents */
    struct plan_contents contents;
    bool bypasses_caches;
};

struct plan_transfers {
    struct plan_transfer *items;
    size_t count;
};

struct plan_arg {
    int buffer;       /* index of the buffer whose address is passed, or -1 for a value */
    uint8_t bytes[8]; /* the value, little-endian */
    uint32_t size;
    int64_t offset; /* in the kernel's argument block, or -1 to follow the metadata. All of a launch's or none. */
    uint64_t plus;  /* added to the buffer's address */
    struct plan_arg *fields; /* of a structure, each with its offset in it; zeros lie between them */
    size_t field_count;
    bool is_structure;
};

/* `count` launches or steps, from the plan's `first` on, that run in turn `iterations` times. */
struct plan_loop {
    uint32_t first, count, iterations;
};

struct plan_launch {
    char *kernel;
    uint32_t grid[3];      /* workgroups, each at least 1 */
    uint32_t block[3];     /* threads, at most 1,024 in all */
    uint32_t remainder[3]; /* the threads of the last workgroup along each axis, or 0 where that is whole */
    uint32_t lds_bytes;
    uint32_t warmup, repeat;
    struct plan_arg *args;
    size_t arg_count;
    size_t module;
    struct plan_transfers before, between; /* ahead of its first round; of each later one */
    struct plan_loop loop;                 /* that it is a part of, or zeros */
    bool cold;
};

/* A launch or a collective, and what it follows. */
struct plan_step {
    struct collective collective; /* zeros for a launch */
    uint32_t launch;              /* its index */
    uint32_t repeat;              /* of a collective */
    struct plan_loop loop;        /* of steps, or zeros */
    uint32_t stream;
    uint32_t *after; /* steps whose latest runs it waits for, besides the one before it on its stream */
    size_t after_count;
};

static inline bool plan_step_is_collective(const struct plan_step *step)
{
    return step->collective.gpus > 0;
}

static inline double plan_collective_calls(const struct plan_step *step)
{
    return (double)step->repeat * (step->loop.count ? step->loop.iterations : 1);
}

static inline bool plan_launch_has_remainder(const struct plan_launch *launch)
{
    return launch->remainder[0] || launch->remainder[1] || launch->remainder[2];
}

/* How often the launch is measured in all. */
static inline double plan_launch_calls(const struct plan_launch *launch)
{
    return (double)launch->repeat * (launch->loop.count ? launch->loop.iterations : 1);
}

struct plan_module {
    char *name;
    struct asset code;
    uint64_t address; /* or 0 for any */
};

/* Another workload, which is simulated by itself and counts so many times; or a wait for the host. */
struct plan_part {
    char *name, *kind;
    size_t phase;
    double times;
    struct candidates *candidates; /* NULL for a wait */
    struct settings given;         /* the parameters that made them */
    double wait_us;
    char **cached;      /* the buffers that it finds in the MALL; NULL-ended */
    double reuse_bytes; /* what passes through the caches from one use of its other buffers to the next */
};

/* It has either steps or parts. */
struct plan {
    char *name;
    struct settings params;    /* every parameter, defaults included, numbers as numbers */
    struct settings constants; /* what choices and "let" define */
    struct asset code;         /* zeros where no kernel needs any */
    double flops;              /* useful operations of all measured launches, or 0 */
    double spared_share;       /* of its work, that the average GPU does not have */
    struct plan_buffer *buffers;
    size_t buffer_count;
    struct plan_launch *launches;
    size_t launch_count;
    struct plan_step *steps;
    size_t step_count;
    struct plan_part *parts;
    size_t part_count;
    char **phases;               /* the names of the parts' phases; NULL-ended */
    struct settings memory;      /* the bytes of device memory that the workload says it needs, by use */
    char *memory_advice;         /* NULL, or what would make that fit */
    struct settings metrics;     /* name and expression, evaluated after the run */
    uint64_t code_address;       /* or 0 for any */
    struct plan_module *modules; /* further code objects */
    size_t module_count;
    bool live;     /* arguments, scratch memory and the clock are handled as on a live device */
    char *warning; /* NULL, or what every result repeats: a warning on each line */
};

/* Module 0 is the plan's own code, without a name. The others follow, up to module_count. */
struct plan_module plan_module_at(const struct plan *plan, size_t index);

/* Whether its steps can overlap. */
bool plan_has_streams(const struct plan *plan);

/* The sum of its `memory`. */
double plan_memory_bytes(const struct plan *plan);

/* Whether two launches of one kernel do the same. One in a loop is like none outside it. */
bool plan_launches_equal(const struct plan_launch *a, const struct plan_launch *b);

/* Gives a buffer's index. An unknown name is answered with the list. */
bool plan_find_buffer(const struct plan *plan, const char *name, int *index, struct error *err);

void plan_free(struct plan *plan);

enum mode { MODE_EXACT, MODE_FAST };

/* Finds "exact" or "fast", in any letter case. */
bool mode_find(const char *name, enum mode *mode, struct error *err);
const char *mode_name(enum mode mode);

/* The same only for the same contents. */
void plan_contents_hash(const struct plan_contents *contents, char hash[HASH_TEXT_SIZE]);

/* The address of a result: a hash of the configuration, the plan with its code and data, the mode and the model.
 * Without a configuration it names the plan on any design. */
void plan_hash(const struct plan *plan, const struct config *config, enum mode mode, const char *model_version,
               char hash[HASH_TEXT_SIZE]);
