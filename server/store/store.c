/* Connections and commits.
 *
 * Writers take turns on one connection, each inside a savepoint. A writer that sees others waiting leaves the
 * transaction open for them, and the last one commits for all: under load many operations share one sync. */
#include "server/store/migrations.h"
#include "server/store/transaction.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <unistd.h>

enum { WRITES_PER_COMMIT_MAX = 64, IDLE_READERS_MAX = 8 };

/* Shared by the writers of one transaction. */
struct commit {
    unsigned writes;
    bool over;
    struct error failure;
};

struct store {
    char *path;
    int lock_fd;
    GAsyncQueue *idle_readers;

    atomic_uint writers_waiting;
    GMutex write_lock;
    GCond commit_over;
    struct db *writer;
    struct commit *commit; /* NULL between transactions */
    int64_t write_time_us;
    int64_t changes_published;

    GMutex revision_lock;
    GCond revised;
    uint64_t revision;
    bool waits_ended;
};

static bool lock_database(struct store *store, struct error *err)
{
    g_autofree char *path = g_strconcat(store->path, ".lock", NULL);
    store->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock_fd < 0)
        return error_set(err, ERR_INVALID, "%s", g_strerror(errno));
    if (flock(store->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(err, ERR_INVALID, "another server is using this database");
    return error_set(err, ERR_SYSTEM, "%s", g_strerror(errno));
}

/* SQLite would let every user of the machine read a file that it creates. */
static bool create_private(const char *path, struct error *err)
{
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(err, ERR_INVALID, "%s", g_strerror(errno));
    close(fd);
    return true;
}

static bool open_writer(struct store *store, struct error *err)
{
    struct db *db = store->writer = db_open(store->path, SQLITE_OPEN_READWRITE);
    db_script(db, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
                  "PRAGMA journal_size_limit = 67108864");
    migrate(db);
    db_script(db, "PRAGMA journal_mode = WAL");
    return db_take_status(db, err);
}

struct store *store_open(const char *path, struct error *err)
{
    struct store *store = g_new0(struct store, 1);
    store->path = g_canonicalize_filename(path, NULL);
    store->lock_fd = -1;
    store->idle_readers = g_async_queue_new_full((GDestroyNotify)db_close);
    if (create_private(store->path, err) && lock_database(store, err) && open_writer(store, err))
        return store;
    error_prefix(err, "%s", path);
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    g_async_queue_unref(store->idle_readers);
    if (store->writer)
        db_close(store->writer);
    if (store->lock_fd >= 0)
        close(store->lock_fd);
    g_free(store->path);
    g_free(store);
}

struct db *read_begin(struct store *store)
{
    struct db *db = g_async_queue_try_pop(store->idle_readers);
    if (!db)
        db = db_open(store->path, SQLITE_OPEN_READONLY);
    db_run(db, "BEGIN");
    return db;
}

bool read_end(struct store *store, struct db *db, struct error *err)
{
    db_finish_statements(db);
    db_run(db, "COMMIT");
    const bool ok = db_take_status(db, err);
    if (ok && g_async_queue_length(store->idle_readers) < IDLE_READERS_MAX)
        g_async_queue_push(store->idle_readers, db);
    else
        db_close(db);
    return ok;
}

struct db *write_begin(struct store *store)
{
    store->writers_waiting++;
    g_mutex_lock(&store->write_lock);
    store->writers_waiting--;
    if (!store->commit) {
        store->commit = g_rc_box_new0(struct commit);
        db_run(store->writer, "BEGIN IMMEDIATE");
    }
    db_run(store->writer, "SAVEPOINT write");
    const int64_t now_us = g_get_real_time();
    store->write_time_us = MAX(now_us, store->write_time_us + 1);
    return store->writer;
}

int64_t write_time_us(const struct store *store)
{
    return store->write_time_us;
}

static void publish_revision(struct store *store)
{
    const int64_t changes = sqlite3_total_changes64(store->writer->handle);
    if (changes == store->changes_published)
        return;
    store->changes_published = changes;
    g_mutex_lock(&store->revision_lock);
    store->revision++;
    g_cond_broadcast(&store->revised);
    g_mutex_unlock(&store->revision_lock);
}

static void end_transaction(struct store *store)
{
    struct db *db = store->writer;
    struct commit *commit = g_steal_pointer(&store->commit);
    db_run(db, "COMMIT");
    if (db_take_status(db, &commit->failure))
        publish_revision(store);
    else
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    commit->over = true;
    g_cond_broadcast(&store->commit_over);
    g_rc_box_release(commit);
}

/* Keeps or undoes one writer's work. Leaves the connection failed if the whole transaction is lost, as it is when the
 * disk fills. */
static bool end_savepoint(struct db *db, struct error *err)
{
    db_finish_statements(db);
    const bool ok = db_take_status(db, err);
    if (!ok && sqlite3_get_autocommit(db->handle))
        db->failure = *err;
    if (!ok)
        db_run(db, "ROLLBACK TO write");
    db_run(db, "RELEASE write");
    return ok;
}

bool write_end(struct store *store, struct error *err)
{
    struct commit *commit = g_rc_box_acquire(store->commit);
    bool ok = end_savepoint(store->writer, err);
    if (store->writer->failure.code || !store->writers_waiting || ++commit->writes == WRITES_PER_COMMIT_MAX)
        end_transaction(store);
    while (!commit->over)
        g_cond_wait(&store->commit_over, &store->write_lock);
    if (ok && commit->failure.code) {
        *err = commit->failure;
        ok = false;
    }
    g_rc_box_release(commit);
    g_mutex_unlock(&store->write_lock);
    return ok;
}

uint64_t store_revision(struct store *store)
{
    g_mutex_lock(&store->revision_lock);
    const uint64_t revision = store->revision;
    g_mutex_unlock(&store->revision_lock);
    return revision;
}

bool store_await(struct store *store, uint64_t revision, int64_t timeout_us)
{
    const int64_t deadline_us = g_get_monotonic_time() + timeout_us;
    g_mutex_lock(&store->revision_lock);
    bool in_time = true;
    while (in_time && store->revision == revision && !store->waits_ended)
        in_time = g_cond_wait_until(&store->revised, &store->revision_lock, deadline_us);
    const bool go_on = !store->waits_ended;
    g_mutex_unlock(&store->revision_lock);
    return go_on;
}

void store_end_waits(struct store *store)
{
    g_mutex_lock(&store->revision_lock);
    store->waits_ended = true;
    g_cond_broadcast(&store->revised);
    g_mutex_unlock(&store->revision_lock);
}
