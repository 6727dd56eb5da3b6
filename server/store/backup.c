/* VACUUM INTO reads one snapshot. SQLite's stepwise backup would start again at every write. */
#include "server/store/backup.h"

#include "server/store/db.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static bool vacuum_into(const char *database, const char *empty_file, struct error *err)
{
    struct db *db = db_open(database, SQLITE_OPEN_READONLY);
    db_run(db, "VACUUM INTO ?1", SQL_TEXT(empty_file));
    const bool ok = db_take_status(db, err);
    db_close(db);
    return ok || error_prefix(err, "%s", database);
}

bool backup_database(const char *database, const char *copy, struct error *err)
{
    g_autofree char *absolute = g_canonicalize_filename(copy, NULL); /* or "file:x" would be taken for a URI */
    g_autofree char *draft = g_strconcat(absolute, ".XXXXXX", NULL);
    const int fd = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(err, ERR_SYSTEM, "%s: %s", copy, g_strerror(errno));
    const bool ok =
        vacuum_into(database, draft, err) &&
        ((fsync(fd) == 0 && rename(draft, copy) == 0) || error_set(err, ERR_SYSTEM, "%s: %s", copy, g_strerror(errno)));
    close(fd);
    if (!ok)
        unlink(draft);
    return ok;
}
