# Compares the translations of random R functions with R: values, errors and
# gradients. From the project root, with ergodic installed:
#
#   Rscript validation/fuzz-translator.R SECONDS SEED
arguments <- as.numeric(c(commandArgs(trailingOnly = TRUE), NA, NA))
seconds <- if (is.na(arguments[1])) 60 else arguments[1]
seed <- if (is.na(arguments[2])) 1 else arguments[2]

helpers <- new.env()
sys.source("tests/testthat/helper-translate.R", helpers)
sys.source("tests/testthat/helper-random-programs.R", helpers)

set.seed(seed)
outcomes <- character()
deadline <- Sys.time() + seconds
while (Sys.time() < deadline) {
  f <- helpers$random_function()
  fault <- helpers$translation_fault(f)
  if (is.null(fault)) {
    outcome <- "agrees with R"
  } else if (fault == "refused") {
    outcome <- paste("refused:", attr(fault, "reason"))
  } else {
    outcome <- "WRONG"
    writeLines(c(paste("Wrong", fault), deparse(f, width.cutoff = 200), ""))
  }
  outcomes <- c(outcomes, outcome)
}
counts <- sort(table(outcomes), decreasing = TRUE)
writeLines(paste(format(c(counts)), names(counts)))
quit(status = "WRONG" %in% outcomes)
