#!/bin/sh
# Installs the Debian 12 packages that are missing for the given purposes: build, test, bench, deb, studies, lint, fuzz.
set -eu

packages=
for purpose in "$@"; do
    case $purpose in
    build)
        packages="$packages gcc libc6-dev libstdc++-12-dev pkg-config clang-22 clang-tools-22 lld-22 llvm-22 libglib2.0-dev libcjson-dev libsodium-dev
            libelf-dev libmsgpack-dev libzstd-dev zlib1g-dev libmicrohttpd-dev libsqlite3-dev libuv1-dev libcurl4-openssl-dev ca-certificates
            libdw-dev python3 libcsv-dev libxxhash-dev libarchive-dev liblapacke-dev liblapack-dev libblas-dev libamdhip64-dev rocm-device-libs"
        command -v npm >/dev/null || packages="$packages npm"
        ;;
    test)
        packages="$packages check curl chromium-headless-shell firefox-esr python3-pandas python3-pip python3-setuptools python3-wheel
            openssl util-linux man-db
            slurmctld slurmd slurm-client munge"
        ;;
    bench) packages="$packages git python3-optuna" ;;
    deb) packages="$packages git dpkg-dev" ;;
    studies) packages="$packages python3-matplotlib" ;;
    lint) packages="$packages git clang-format-22 clang-tidy-22 shellcheck flake8 mypy" ;;
    fuzz) packages="$packages libclang-rt-22-dev clang-tools-22 llvm-22" ;;
    *)
        echo "usage: $0 [build] [test] [bench] [deb] [studies] [lint] [fuzz]" >&2
        exit 2
        ;;
    esac
done

missing=
for package in $packages; do
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing" >&2
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends $missing >&2
