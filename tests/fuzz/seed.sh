#!/bin/sh
# Writes the fuzzers' first inputs into DIRECTORY/NAME/: a small kernel in each form that the loader takes.
set -eu

source=$PWD/tests/sim/code/data/globals.hip
mkdir -p "$1"
cd "$1"
mkdir -p elf bundle metadata instruction

hip() {
    clang-22 -x hip --offload-device-only -nogpuinc -nogpulib -O2 "$source" "$@"
}

hip --offload-arch=gfx942 --no-gpu-bundle-output -o elf/linked
hip --offload-arch=gfx942 -S -o - | clang-22 -x assembler --target=amdgcn-amd-amdhsa -mcpu=gfx942 -c - -o elf/relocatable
hip --offload-arch=gfx942:xnack+ --offload-arch=gfx942:xnack- -o bundle/plain
for version in 2 3; do
    COMPRESSED_BUNDLE_FORMAT_VERSION=$version hip --offload-arch=gfx942 --offload-compress -o "bundle/compressed$version"
done
cat bundle/compressed2 bundle/plain >bundle/several
llvm-objcopy-22 -I binary -O elf64-x86-64 --rename-section .data=.hip_fatbin bundle/several elf/program

# A note's header and its owner's name take 20 bytes.
llvm-objcopy-22 -O binary --only-section=.note elf/linked - | tail -c +21 >metadata/note
llvm-objcopy-22 -O binary --only-section=.text elf/linked instruction/text
