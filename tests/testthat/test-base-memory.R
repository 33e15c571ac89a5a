test_that("what would pass a cap on memory is refused before any work", {
  fit <- gibbs_compare(score ~ school, math_scores, seed = 1)
  before <- mem.maxVSize()
  withr::defer(mem.maxVSize(before))
  mem.maxVSize(gc()[2, 4] + 1000)
  expect_refusal(gibbs_normal(midge, draws = 1e8), "9.6 GB of memory")
  expect_refusal(extend(fit, draws = 2e7), "GB of memory")
  expect_refusal(predict(fit, rep("school1", 5e4)), "less with `newdata`")
  expect_refusal(simulate(fit, 2e7), "less with `nsim`")
  expect_refusal(transform(fit, z = mu + 1:1e5), "32 GB of memory")
})

test_that("a container's limit counts, less what it holds beyond a cache", {
  root <- withr::local_tempdir()
  write <- function(path, ...) {
    path <- file.path(root, path)
    dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
    writeLines(as.character(c(...)), path)
  }
  room <- function(...) {
    write("groups", ...)
    container_memory(file.path(root, "groups"), root)
  }
  expect_identical(container_memory(file.path(root, "none"), root), Inf)
  write("job/step/memory.max", "max")
  expect_identical(room("0::/job/step"), Inf)
  write("job/memory.max", 1000)
  write("job/memory.current", 700)
  write("job/memory.stat", "active_file 50", "inactive_file 200")
  expect_identical(room("0::/job/step"), 500)
  # Within Docker, the group's own folder is the root.
  write("memory/memory.limit_in_bytes", 400)
  write("memory/memory.usage_in_bytes", 100)
  expect_identical(room("5:cpu:/", "4:memory:/docker/1f", "0::/"), 300)
})
