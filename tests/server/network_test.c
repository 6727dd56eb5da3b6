/* A database on a network file system. This program's own statfs stands in for the mount. */
#include "tests/server/fixture.h"

#include <linux/magic.h>
#include <sys/vfs.h>

static long pretended_type = EXT4_SUPER_MAGIC;

int statfs(const char *file, struct statfs *buf)
{
    (void)file;
    *buf = (struct statfs){.f_type = pretended_type};
    return 0;
}

static const struct {
    long type;
    const char *message;
} mounts[] = {
    {NFS_SUPER_MAGIC, "network file system (NFS)"},
    {CIFS_SUPER_MAGIC, "network file system (CIFS)"},
    {CEPH_SUPER_MAGIC, "network file system (Ceph)"},
};

START_TEST(is_refused_with_the_reason)
{
    g_clear_pointer(&store, store_close);
    pretended_type = mounts[_i].type;
    ck_assert_ptr_null(store_open(store_path, &err));
    pretended_type = EXT4_SUPER_MAGIC;
    assert_contains(err.message, mounts[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    add_store_fixture(tests);
    add_table_test(tests, is_refused_with_the_reason, mounts);
}
