files <- list.files(test_path("fixtures"), "^fits-.*rds$", full.names = TRUE)

test_that("there are saved fits of the current format", {
  expect_true(sprintf("fits-%d.rds", fit_format) %in% basename(files))
})

for (file in files) {
  test_that(paste("the fits in", basename(file), "open and go on"), {
    for (saved in readRDS(file)) {
      fit <- saved$fit
      expect_equal(summary(fit), saved$summary)
      expect_output(print(fit), "2 chains of 20 draws")
      expect_s3_class(plot(fit), "ggplot")
      longer <- as.array(suppressWarnings(extend(fit, 200)))
      expect_identical(longer[1:20, , , drop = FALSE], as.array(fit))
      # The new draws surround the old ones.
      middles <- saved$summary$median
      expect_true(all(
        apply(longer[-(1:20), , , drop = FALSE], 3, min) <= middles,
        apply(longer[-(1:20), , , drop = FALSE], 3, max) >= middles
      ))
    }
  })
}
