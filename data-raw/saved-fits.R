# Saves a short fit from every sampler, which later releases must still open and
# extend. Run it from the project's root, with the package installed, once for
# each format of fit: the files of released formats stay as they are.
library(ergodic)

samplers <- source("tests/testthat/fixtures/samplers.R")$value
saved <- lapply(samplers, function(sampler) {
  fit <- suppressWarnings(
    sampler(draws = 20, chains = 2, seed = 1, quiet = TRUE)
  )
  list(fit = fit, summary = summary(fit))
})
derived <- suppressWarnings(transform(saved$compare$fit, cv = sigma / theta))
saved$derived <- list(fit = derived, summary = summary(derived))

saveRDS(
  saved, sprintf("tests/testthat/fixtures/fits-%d.rds", derived$format),
  compress = "xz"
)
