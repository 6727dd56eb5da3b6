// Needs each kind of relocation: a call, variables with and without a value, and pointers among them.
// It uses no header, so that clang alone can build it in any form.
#define DEVICE __attribute__((device))

DEVICE int calls, table[3] = {10, 20, 30};
DEVICE int *middle = &table[1];
__attribute__((constant)) int offset = 100;
__attribute__((managed)) int managed = 1000;
__attribute__((weak, visibility("default"))) DEVICE int replaceable = 10000;

DEVICE __attribute__((noinline)) int twice(int x)
{
    return 2 * x;
}

DEVICE int (*operation)(int) = twice;

__attribute__((global)) void count(int *out)
{
    out[0] = ++calls;
    out[1] = *middle + offset + managed + replaceable;
    out[2] = twice(table[2]) + operation(table[0]);
}
