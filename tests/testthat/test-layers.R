# A file's prefix names its family. A family calls only those before it.
families <- c(
  "base", "capture", "space", "data", "prior", "graph", "trace", "run", "fit",
  "plot", "model", "mixture", "density", "inverse", "sampler", "package"
)

# The second is where R CMD check keeps the sources.
folders <- test_path("..", "..", c("R", "00_pkg_src/ergodic/R"))
files <- dir(folders, "[.]R$", full.names = TRUE)

definitions_in <- function(file) {
  code <- Filter(\(x) rlang::is_call(x, "<-"), as.list(parse(file)))
  stats::setNames(lapply(code, `[[`, 3), vapply(code, \(x) deparse(x[[2]]), ""))
}

test_that("the families form no cycle", {
  skip_if(length(files) == 0, "the sources are not at hand")
  family <- sub("[-.].*", "", basename(files))
  expect_setequal(family, families)
  code <- lapply(files, definitions_in)
  rank <- rep(match(family, families), lengths(code))
  code <- do.call(c, code)
  upward <- unlist(Map(names(code), code, rank, f = function(name, x, own) {
    used <- unlist(outside_names(x)[c("values", "functions")])
    sprintf("%s uses %s", name, intersect(used, names(code)[rank > own]))
  }), use.names = FALSE)
  expect_identical(upward, character())
})
