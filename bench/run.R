# Runs the suites named on the command line, or all of them, each in a new R
# process, and prints a Markdown table for each. They are also saved in out/.

suites <- commandArgs(trailingOnly = TRUE)
if (length(suites) == 0) suites <- sub("\\.R$", "", list.files("bench/suites"))

run_suite <- function(suite) {
  library(ergodic)
  set.seed(1)
  source(file.path("bench/suites", paste0(suite, ".R")))$value
}

as_markdown <- function(results) {
  times <- function(x) ifelse(is.na(x), "", paste0(signif(x, 3), "×"))
  missed <- ifelse((results$ratio < results$target) %in% TRUE, " (missed)", "")
  c(
    "| Case | Against | Ratio | Target | Detail |", "|---|---|--:|--:|---|",
    sprintf(
      "| %s | %s | %s | %s%s | %s |", results$case, results$against,
      times(results$ratio), times(results$target), missed, results$detail
    )
  )
}

dir.create("out/bench", recursive = TRUE, showWarnings = FALSE)
for (suite in suites) {
  table <- as_markdown(callr::r(run_suite, list(suite), show = TRUE))
  writeLines(c(paste("##", suite), "", table, ""))
  writeLines(table, file.path("out/bench", paste0(suite, ".md")))
}
