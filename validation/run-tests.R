# The tests, on the installed package. Those that start another R process are
# left out, because it would lack the sanitizer's library, so the entry points
# stand in for their interrupts. An argument narrows the tests by file name.
Sys.unsetenv("LD_PRELOAD")
Sys.setenv(NOT_CRAN = "false")
testthat::test_dir(
  "tests/testthat", package = "ergodic", load_package = "installed",
  reporter = "check", filter = c(commandArgs(trailingOnly = TRUE), "")[1]
)
source("validation/entry-points.R")
