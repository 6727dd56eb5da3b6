/* VACUUM INTO reads one snapshot. SQLite's stepwise backup would start again at every write. */
#include "server/store/backup.h"

#include "server/store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define DRAFT ".partial"
#define DOWNLOAD ".download"

bool backup_write(const char *copy, backup_filler *fill, void *context, struct error *err)
{
    g_autofree char *absolute = g_canonicalize_filename(copy, NULL); /* or "file:x" would be taken for a URI */
    g_autofree char *draft = g_strconcat(absolute, DRAFT, NULL);
    if (g_file_test(copy, G_FILE_TEST_EXISTS) && !g_file_test(copy, G_FILE_TEST_IS_REGULAR))
        return error_set(err, ERR_INVALID, "%s: is not a regular file", copy);
    unlink(draft);
    const int fd = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(err, ERR_SYSTEM, "%s: %s", copy, g_strerror(errno));
    const bool ok = fill(context, draft, err) && ((fsync(fd) == 0 && rename(draft, copy) == 0) ||
                                                  error_set(err, ERR_SYSTEM, "%s: %s", copy, g_strerror(errno)));
    close(fd);
    if (!ok)
        unlink(draft);
    return ok;
}

static bool vacuum_into(void *database, const char *draft, struct error *err)
{
    struct db *db = db_open(database, SQLITE_OPEN_READONLY);
    db_run(db, "VACUUM INTO ?1", SQL_TEXT(draft));
    const bool ok = db_take_status(db, err), full = db->out_of_room;
    db_close(db);
    if (full)
        return error_set(err, ERR_SYSTEM, "%s: there is no room for the copy", draft);
    return ok || error_prefix(err, "%s", (const char *)database);
}

bool backup_database(const char *database, const char *copy, struct error *err)
{
    return backup_write(copy, vacuum_into, (char *)database, err);
}

int backup_open(const char *database, int64_t *size, struct error *err)
{
    static GMutex one_at_a_time;
    g_autofree char *path = g_strconcat(database, DOWNLOAD, NULL);
    g_mutex_lock(&one_at_a_time);
    const bool ok = backup_database(database, path, err);
    const int fd = ok ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (ok && fd < 0)
        error_set(err, ERR_SYSTEM, "%s: %s", path, g_strerror(errno));
    backup_clear(database);
    g_mutex_unlock(&one_at_a_time);
    *size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    return fd;
}

void backup_clear(const char *database)
{
    static const char *const suffixes[] = {DOWNLOAD, DOWNLOAD DRAFT, DOWNLOAD DRAFT "-journal"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strconcat(database, suffixes[i], NULL);
        unlink(path);
    }
}
