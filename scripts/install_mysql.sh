#!/usr/bin/env bash
# Installs conda-forge's MySQL into a folder, and writes FOLDER/mysqld, which runs it. Needs micromamba.
# There is no build for Arm, so there the x86-64 one runs under Debian's qemu-user-static.
set -euo pipefail
folder=$(realpath -m "$1")

CONDA_OVERRIDE_GLIBC=2.28 micromamba create -q -y -p "$folder" --platform linux-64 -c conda-forge \
    "mysql-server=${2:-8.4}" sysroot_linux-64
emulator=""
if [ "$(uname -m)" != x86_64 ]; then
    emulator="qemu-x86_64-static -L '$folder/x86_64-conda-linux-gnu/sysroot'"
fi
printf '#!/bin/sh\nexec %s "%s/bin/mysqld" "$@"\n' "$emulator" "$folder" > "$folder/mysqld"
chmod +x "$folder/mysqld"
