#!/bin/sh
# Runs the tests under gcc's address, undefined-behaviour and thread sanitizers,
# and the entry points under gctorture and valgrind. Linux only. Name some of
# `address thread torture valgrind` to run only those, and set FILTER to a
# pattern to run only some test files.
set -eu
root=$(pwd)/out/sanitize
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:report_signal_unsafe=0

# Installs a copy of the package, built with the given flags.
build() {
  rm -rf "${root:?}/$1"
  mkdir -p "$root/$1/source"
  cp -R DESCRIPTION NAMESPACE R data src "$root/$1/source"
  printf 'CFLAGS = -g -O2 %s\nLDFLAGS = %s\n' "$2" "$2" >"$root/$1/Makevars"
  R_MAKEVARS_USER="$root/$1/Makevars" R CMD INSTALL --preclean --no-test-load \
    --library="$root/$1" "$root/$1/source" >"$root/$1/log" 2>&1
  export R_LIBS="$root/$1"
}

# R is not built with the sanitizer, so its library must be loaded first.
run_tests() {
  R CMD env LD_PRELOAD="$(gcc -print-file-name="$1")" "$(R RHOME)/bin/exec/R" \
    --no-echo --file=validation/run-tests.R --args "${FILTER:-.}"
}

# shellcheck disable=SC2048
for mode in ${*:-address thread torture valgrind}; do
  echo "== $mode"
  case $mode in
  address)
    build address "-fsanitize=address,undefined -fno-sanitize-recover=all"
    run_tests libasan.so
    ;;
  thread)
    build thread -fsanitize=thread
    run_tests libtsan.so
    ;;
  torture)
    build plain ""
    Rscript validation/entry-points.R torture
    ;;
  valgrind)
    build plain ""
    R -d "valgrind -q --error-exitcode=1 --leak-check=full \
      --show-leak-kinds=definite --errors-for-leak-kinds=definite" \
      --no-echo --file=validation/entry-points.R
    ;;
  esac
done
