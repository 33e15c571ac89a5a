# nuts() beside CmdStan, which it finds by the CMDSTAN environment variable.
# Both run their default warm-up and four chains of 2,500 draws, one after
# another on one core. The measure is the smallest bulk ESS per second.
# ergodic's time is the whole call, translation included. Stan's is the warm-up
# and sampling time that it reports, without compiling. The programs in
# bench/stan/ are vectorised, use the GLM densities, and are built with --O1 and
# without range checks.
measure <- source("bench/measure.R")$value
models <- source("bench/stan/models.R")$value
cmdstan <- Sys.getenv("CMDSTAN")

# Returns the executable, and the seconds that building it took.
build_stan <- function(name) {
  folder <- file.path(normalizePath("out"), "stan")
  dir.create(folder, showWarnings = FALSE)
  program <- file.path(folder, name)
  file.copy(
    sprintf("bench/stan/%s.stan", name), folder, overwrite = TRUE,
    copy.date = name != "logistic"
  )
  options <- c("STANCFLAGS=--O1", "STAN_NO_RANGE_CHECKS=true")
  began <- Sys.time()
  processx::run("make", c("-C", cmdstan, options, program))
  list(path = program, seconds = as.double(Sys.time() - began, units = "secs"))
}

run_stan <- function(program, data) {
  files <- tempfile(fileext = c(".json", ".csv"))
  jsonlite::write_json(data, files[1], auto_unbox = TRUE, digits = NA)
  chains <- lapply(1:4, function(chain) {
    processx::run(program, c(
      "sample", "num_samples=2500", paste0("id=", chain), "random", "seed=1",
      "data", paste0("file=", files[1]), "output", paste0("file=", files[2])
    ))
    total <- grep("(Total)", readLines(files[2]), fixed = TRUE, value = TRUE)
    draws <- utils::read.csv(files[2], comment.char = "#")
    list(
      seconds = as.double(gsub("[^0-9.]", "", total)),
      draws = as.matrix(draws[!endsWith(names(draws), "__")])
    )
  })
  draws <- simplify2array(lapply(chains, `[[`, "draws"))
  list(
    seconds = sum(vapply(chains, `[[`, 0, "seconds")),
    ess = measure$smallest_ess(aperm(draws, c(1, 3, 2)))
  )
}

compare <- function(model, name) {
  arguments <- c(
    list(model$f), model$data[names(formals(model$f))[-1]],
    list(init = model$init, lower = model$lower, cores = 1, seed = 1),
    list(engine = "compiled", quiet = TRUE)
  )
  fit <- NULL
  seconds <- measure$seconds(\() fit <<- do.call(nuts, arguments), times = 3)
  ours <- measure$smallest_ess(as.array(fit)) / seconds
  built <- build_stan(model$program)
  stan <- run_stan(built$path, model$data)
  rbind(
    measure$result(
      sprintf("%s, %d parameters", name, length(model$init)), "CmdStan",
      ours / (stan$ess / stan$seconds), 1, sprintf("%.2f s", seconds)
    ),
    if (model$program == "logistic") {
      measure$result(
        "From source to a finished fit of that", "CmdStan, compiling included",
        (built$seconds + stan$seconds) / seconds, 30
      )
    }
  )
}

if (nzchar(cmdstan)) {
  results <- do.call(rbind, unname(Map(compare, models, names(models))))
  ratio <- measure$geometric_mean(results$ratio[results$target == 1])
  rbind(results, measure$result("Geometric mean", "CmdStan", ratio, 3))
} else {
  measure$result("Not run", "CmdStan", NA, detail = "CMDSTAN is not set")
}
