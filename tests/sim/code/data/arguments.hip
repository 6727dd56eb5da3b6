// Reports its arguments and the shape of its launch, which reach it in different ways in different builds.
// It uses no header, so that clang alone can build it in any form.
__attribute__((global)) void report(int *out, short small, long large)
{
    out[0] = small;
    out[1] = large >> 32;
    out[2] = __builtin_amdgcn_workgroup_size_x();
    out[3] = __builtin_amdgcn_workgroup_size_y();
    out[4] = __builtin_amdgcn_grid_size_x();
    out[5] = __builtin_amdgcn_grid_size_z();
}
