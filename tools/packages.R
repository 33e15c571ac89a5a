# `Rscript tools/packages.R <goal> list` prints Debian's names for the R
# packages that a goal needs and that are absent or too old. With `install`, it
# installs them from CRAN, and for the demo, ergodic too.

arguments <- commandArgs(trailingOnly = TRUE)
goal <- arguments[1]

fields <- c("Imports", if (goal != "demo") "Suggests")
needs <- c(
  trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))),
  if (goal == "test") c("lintr", "cyclocomp", "roxygen2"),
  if (goal == "postgres") "RPostgres",
  if (goal == "bench") {
    c("BayesFactor", "bayesm", "mcmc", "MCMCpack", "norm", "rjags")
  }
)
packages <- sub(" .*", "", needs)
least <- ifelse(grepl(">=", needs), gsub(".*>= |\\)", "", needs), "0.0")
present <- mapply(packages, least, FUN = function(package, version) {
  nzchar(system.file(package = package)) && packageVersion(package) >= version
})
wanted <- packages[!present]

if (arguments[2] == "list") {
  writeLines(sprintf("r-cran-%s", tolower(wanted)))
  quit()
}

if (file.access(.libPaths()[1], mode = 2) != 0) {
  dir.create(Sys.getenv("R_LIBS_USER"), showWarnings = FALSE, recursive = TRUE)
  .libPaths(c(Sys.getenv("R_LIBS_USER"), .libPaths()))
}
if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) {
  chooseCRANmirror(ind = 1, local.only = TRUE)
}
if (length(wanted) > 0) install.packages(wanted, Ncpus = 2)
if (goal == "demo") {
  # A failed installation is otherwise only a warning.
  options(warn = 2)
  message("Compiling ergodic into ", .libPaths()[1])
  install.packages(".", repos = NULL, type = "source", quiet = TRUE)
}
