# Builds the package, runs `R CMD check --as-cran` offline, and ends with the
# count of tests. Any error, warning or note counts as a failure.

Sys.setenv(
  NOT_CRAN = "true",
  # These two checks need the network.
  `_R_CHECK_CRAN_INCOMING_REMOTE_` = "false",
  `_R_CHECK_SYSTEM_CLOCK_` = "false",
  # R's own compiler flags, and the debugging symbols that they ask for, are
  # not the package's doing.
  `_R_CHECK_COMPILATION_FLAGS_KNOWN_` =
    tools::Rcmd(c("config", "CFLAGS"), stdout = TRUE),
  `_R_SHLIB_STRIP_` = "true", R_STRIP_SHARED_LIB = "strip -S",
  # A busy machine must not fail the check.
  `_R_CHECK_EXAMPLE_TIMING_THRESHOLD_` = "30"
)
source <- getwd()
unlink("out/check", recursive = TRUE)
dir.create("out/check", recursive = TRUE)
setwd("out/check")
stopifnot(tools::Rcmd(c("build", shQuote(source))) == 0)
status <- tools::Rcmd(
  c("check", "--as-cran", "--no-manual", list.files(pattern = "\\.tar\\.gz$"))
)

details <- tools::check_packages_in_dir_details(".")
faults <- sum(details$Status %in% c("ERROR", "WARNING", "NOTE"))
log <- unlist(
  lapply(Sys.glob("ergodic.Rcheck/tests/testthat.Rout*"), readLines)
)
totals <- utils::tail(grep("^\\[ FAIL", log, value = TRUE), 1)
count <- function(kind) {
  sum(as.integer(sub(paste0(".*", kind, " (\\d+).*"), "\\1", totals)))
}
failed <- count("FAIL") + count("WARN") + max(faults, status != 0)
if (failed > 0) writeLines(utils::tail(log, 200))
cat(sprintf("%d passed, %d failed\n", count("PASS"), failed))
quit(status = failed > 0 || count("PASS") == 0)
