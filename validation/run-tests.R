# The tests, on the installed package. The processes that they start run without
# the sanitizer's library, which a shell can't load, so those tests are skipped.
Sys.unsetenv("LD_PRELOAD")
Sys.setenv(NOT_CRAN = "false")
testthat::test_dir(
  "tests/testthat", package = "ergodic", load_package = "installed",
  reporter = "check"
)
