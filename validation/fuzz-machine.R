# Runs damaged programs, each of which must be turned away or run to its end:
# a crash or a hang is the failure. It is best run on a build with the address
# sanitizer. From the project root, with ergodic installed:
#
#   Rscript validation/fuzz-machine.R SECONDS SEED
arguments <- as.numeric(c(commandArgs(trailingOnly = TRUE), NA, NA))
seconds <- if (is.na(arguments[1])) 60 else arguments[1]
seed <- if (is.na(arguments[2])) 1 else arguments[2]

helpers <- new.env()
sys.source("tests/testthat/helper-random-programs.R", helpers)
cases <- c(
  source("tests/testthat/fixtures/densities.R")$value,
  source("tests/testthat/fixtures/more-densities.R")$value,
  list(helpers$long_case())
)

set.seed(seed)
counts <- c(ran = 0, refused = 0)
deadline <- Sys.time() + seconds
while (Sys.time() < deadline) {
  case <- if (runif(1) < 0.1) cases[[length(cases)]] else sample(cases, 1)[[1]]
  if (runif(1) < 0.3) {
    init <- c(a = 0.3, b = 1, c = -1, d = 2)
    case <- list(log_density = helpers$random_function(), init = init)
  }
  program <- tryCatch(
    ergodic:::translate_density(case$log_density, case$args, case$init),
    ergodic_refusal = function(refusal) NULL
  )
  Sys.setenv(ERGODIC_SIMD = sample(c("portable", "best"), 1))
  for (trial in seq_len(if (is.null(program)) 0 else 500)) {
    ran <- helpers$runs_damaged(helpers$damage_program(program), case$init)
    counts <- counts + c(ran, !ran)
  }
}
print(counts)
