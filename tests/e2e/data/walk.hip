// Follows `steps` links through `next`, from `start`. A negative count walks until the link is 0, which may be never.
extern "C" __global__ void walk(const volatile int *next, int *end, int start, int steps)
{
    int at = start;
    for (int i = 0; steps < 0 ? at != 0 : i < steps; i++)
        at = next[at];
    *end = at;
}
