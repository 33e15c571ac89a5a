x <- sin(1:200)
group <- rep(1:4, 50)

graph_of <- function(f, size = 4) trace_density(f, list(), numeric(size))

# How many needed nodes of each operation or kind there are, and their cells.
census <- function(graph) {
  nodes <- graph$nodes[needed_nodes(graph)$order]
  sizes <- vapply(nodes, `[[`, 0L, "size")
  tapply(sizes, vapply(nodes, \(node) node$op %||% node$kind, ""), sum)
}

# One pass alone keeps R's value and the gradient. Returns the new graph.
expect_pass_keeps <- function(pass, f) {
  before <- graph_of(f)
  after <- graph_passes()[[pass]](before)
  at <- c(0.3, -0.7, 1.1, 0.5)
  values <- lapply(list(before, after), function(graph) {
    evaluate_program(lower_graph(graph), at, gradient = TRUE)
  })
  testthat::expect_equal(c(values[[1]]), f(at))
  testthat::expect_equal(values[[2]], values[[1]])
  after
}

test_that("simplify cancels a logarithm, and finds a square", {
  f <- \(p) sum(log(exp(p)[group]) * x) + p[1] * p[1]
  found <- names(census(expect_pass_keeps("simplify", f)))
  expect_identical(intersect(c("log", "exp", "square"), found), "square")
})

test_that("share_branches takes one logarithm for both arms", {
  f <- \(p) sum(ifelse(x > p[1], log(2 + x * p[2]), -log(3 - x * p[3])))
  expect_identical(census(graph_of(f))[["log"]], 400L)
  shared <- expect_pass_keeps("share_branches", f)
  expect_identical(census(shared)[["log"]], 200L)
})

test_that("compute_once works on the distinct elements", {
  f <- \(p) sum(x * sin(exp(p[group]) * p[1]))
  found <- census(expect_pass_keeps("compute_once", f))
  expect_equal(c(found[c("exp", "sin")]), c(exp = 4, sin = 4))
})

test_that("sum_loops turns a running total into a sum", {
  f <- function(p) {
    total <- p[2]
    for (i in seq_along(x)) total <- total - (x[i] - p[1])^2
    total
  }
  steps <- \(graph) measure(lower_graph(graph))[["steps"]]
  expect_gte(steps(graph_of(f)), 200)
  expect_lt(steps(expect_pass_keeps("sum_loops", f)), 5)
})

test_that("rewrite_sums leaves no work for each row", {
  f <- \(p) sum(dnorm(x, p[1] + p[2] * rev(x), exp(p[3]), log = TRUE))
  cells <- \(graph) measure(lower_graph(graph))[["active_cells"]]
  expect_gt(cells(graph_of(f)), 1000)
  expect_lt(cells(expect_pass_keeps("rewrite_sums", f)), 100)
})

test_that("a graph runs with no pass and no fusion", {
  case <- long_case()
  graph <- trace_density(case$log_density, list(), case$init)
  plain <- lower_graph(graph, fuse = FALSE)
  expect_identical(measure(plain)[["fused"]], 0)
  expect_equal(evaluate_program(plain, case$init), case$log_density(case$init))
})

test_that("a graph prints with the code that it came from", {
  fast <- compile_density(init = c(1, 1), function(p) {
    stopifnot(p[2] > 0)
    -sum((x - p[1])^2) / p[2]
  })
  expect_snapshot({
    fast
    print(fast, graph = "traced")
    print(fast, graph = "optimised")
  })
})

test_that("a bug in the translator is not blamed on the user", {
  rules <- all_rules()
  broken <- replace(rules$tanh, "apply", list(\(rule, args) list()[[1]]))
  rlang::local_bindings(tanh = broken, .env = rules)
  f <- \(p) -tanh(p)^2 - p^2
  expect_error(compile_density(f, init = 1), class = "ergodic_bug")
  expect_warning(fit <- metropolis(f, 1, seed = 1), class = "ergodic_bug")
  expect_identical(fit$engine, "r")
  looped <- \(p) sum(sapply(1:9, \(i) tanh(p * i)))
  expect_error(compile_density(looped, init = 1), class = "ergodic_bug")
  expect_untranslated(\(p) dgamma(p[1]), "an error in R")
})

test_that("the check of gradients sees an error beside a large constant", {
  program <- translate_density(\(p) 1e6 + p^2, list(), 1)
  expect_true(same_gradient(program, \(p) 1e6 + p^2, 1))
  expect_false(same_gradient(program, \(p) 1e6 + 1.01 * p^2, 1))
})

test_that("a rewritten value still counts each time that it is repeated", {
  y <- sin(1:40)
  expect_translates(\(x) sum(rep(sum((y - x)^2), 3)), 0.3)
  expect_translates(\(x) prod(rep(log(exp(x)), 3)), 0.3)
})
