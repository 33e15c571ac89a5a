#!/bin/sh
# Compiles the C, with warnings as errors, by clang, for Windows and for arm64.
# It uses this machine's R headers, and links nothing. Debian's packages are
# clang, gcc-mingw-w64-x86-64-posix and gcc-aarch64-linux-gnu.
set -eu
for compiler in clang x86_64-w64-mingw32-gcc-posix aarch64-linux-gnu-gcc; do
  echo "$compiler"
  printf '%s\n' src/*.c src/*/*.c | xargs -P 2 -I{} "$compiler" "$@" -c {} -o /dev/null
done
