# A checkpoint is a fit in a file. Its `origin` identifies the call and the data
# that began it.

check_checkpoint <- function(file) {
  if (is.null(file)) {
    return(NULL)
  }
  if (!rlang::is_string(file) || !nzchar(file)) {
    abort_argument("checkpoint", "the name of a file", file)
  }
  folder <- dirname(file)
  if (!dir.exists(folder) || file.access(folder, 2) != 0) {
    abort(
      "{.arg checkpoint} is in {.val {folder}}, which is not a folder that you
       can write to."
    )
  }
  # The user's function may change the working directory.
  file.path(normalizePath(folder), basename(file))
}

# `subject` is whatever else decides the draws.
run_origin <- function(controls, subject) {
  if (!is.null(controls$checkpoint)) {
    free <- c("cores", "parallel", "quiet", "checkpoint")
    fingerprint(list(controls[setdiff(names(controls), free)], subject))
  }
}

# The fit in the file, or NULL if there is no file.
read_checkpoint <- function(file) {
  if (is.null(file) || !file.exists(file)) {
    return(NULL)
  }
  saved <- quietly(readRDS(file))
  if (!inherits(saved, "ergodic_fit") || !is.list(saved)) abort_occupied(file)
  saved
}

abort_occupied <- function(file) {
  abort(class = "ergodic_checkpoint", c(
    "{.arg checkpoint} names {.val {file}}, which holds something other than a
     run of this call on these data.",
    i = "The file is as it was. Choose another name, or delete it."
  ))
}

# The fit, moved on to where the `saved` one stood.
resume_checkpoint <- function(fit, saved, origin) {
  fit$origin <- origin
  if (is.null(saved)) {
    return(fit)
  }
  if (!identical(saved$origin, origin)) abort_occupied(fit$controls$checkpoint)
  for (part in c("draws", "notes", "chains")) fit[[part]] <- saved[[part]]
  if (!is.null(fit$draws)) check_resumable(fit)
  fit$model$witness <- saved$model$witness
  check_same_target(fit)
  inform(
    "Resuming from {.val {basename(fit$controls$checkpoint)}}, at iteration
     {format_count(fit$chains[[1]]$iteration)}.", fit$controls$quiet
  )
  fit
}

# A file is renamed in one step, so the old checkpoint stands until the new one
# is whole. Compressing it would take longer than most runs.
save_checkpoint <- function(fit) {
  file <- fit$controls$checkpoint
  if (is.null(file)) {
    return(invisible())
  }
  # What a killed process left half written goes too.
  prefix <- paste0(".", basename(file), ".ergodic-")
  nearby <- dir(dirname(file), all.files = TRUE, full.names = TRUE)
  part <- tempfile(prefix, dirname(file))
  withr::defer(unlink(
    c(part, nearby[startsWith(basename(nearby), prefix)]), expand = FALSE
  ))
  write <- function() {
    connection <- withr::local_connection(file(part, "wb"))
    serialize(fit, connection, xdr = FALSE)
  }
  failure <- tryCatch(warning = identity, error = identity, {
    suspendInterrupts(write())
    file.rename(part, file)
  })
  if (!isTRUE(failure)) {
    warn(class = "ergodic_checkpoint", c(
      "Can't save the checkpoint {.val {file}}.",
      x = "{conditionMessage(failure)}"
    ))
  }
}

# The C code checks the inputs and states; these are what R relies on.
check_resumable <- function(fit) {
  controls <- fit$controls
  sound <- tryCatch(error = function(error) FALSE, {
    iterations <- vapply(fit$chains, `[[`, 0, "iteration")
    length(iterations) == ncol(fit$draws) &&
      all(iterations == iterations[1]) &&
      draws_kept(iterations[1], controls) == nrow(fit$draws) &&
      identical(dim(fit$notes)[1:2], dim(fit$draws)[1:2]) &&
      identical(c(controls$keep, derived_variables(fit)), fit_variables(fit))
  })
  if (!isTRUE(sound)) abort_damaged()
}

# Old draws and new ones must be of one posterior.
check_same_target <- function(fit) {
  if (identical(fit$model$user, list())) abort_capture()
  check_unchanged(fit)
}

abort_changed <- function(subject, place = "") {
  abort(class = "ergodic_changed", c(
    "{subject} no longer gives the value that it gave{place}.",
    i = "Something that it reads has changed. Give it its data as arguments."
  ))
}
