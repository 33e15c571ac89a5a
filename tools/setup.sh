#!/bin/sh
# Installs what a goal of the Makefile needs and the machine lacks:
# with apt where R is Debian's or Ubuntu's, and the rest from CRAN.
set -eu
goal=$1

apt_install() {
  absent=$(for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      echo "$package"
  done)
  [ -n "$absent" ] || return 0
  root=
  [ "$(id -u)" -eq 0 ] || root=sudo
  $root apt-get update -qq
  # Releases differ in which R packages they carry.
  offered=$(for package in $absent; do
    apt-cache policy "$package" | grep -q 'Candidate: [0-9]' && echo "$package"
  done || true)
  # shellcheck disable=SC2086
  $root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $offered
}

if command -v apt-get >/dev/null; then
  case $goal in
  test) apt_install clang-format clang-tidy pandoc qpdf ;;
  postgres) apt_install postgresql libpq-dev ;;
  bench) apt_install jags ;;
  esac
  case $(command -v R || echo /usr/bin/R) in
  /usr/bin/R | /bin/R)
    apt_install r-base-core r-base-dev
    # shellcheck disable=SC2046
    apt_install $(Rscript tools/packages.R "$goal" list)
    ;;
  esac
fi
Rscript tools/packages.R "$goal" install
