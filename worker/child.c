/* Ties a process to its parent. */
#include "worker/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

bool die_with_parent(int parent)
{
    prctl(PR_SET_NAME, "mfmasim"); /* or `top` would call it "exe" */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == parent;
}
