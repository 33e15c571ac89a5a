# Plots of variables against each other.

plot_pairs <- function(fit, variables = NULL, ...) {
  check_no_dots(...)
  chosen <- diagnostic_variables(fit, variables, most = 4, limit = 8)
  if (length(chosen) == 1) {
    return(plot_posterior(fit, chosen))
  }
  divergent <- if ("divergent" %in% fit$model$notes) {
    which(fit$notes[, , "divergent"] == 1)
  }
  shown <- setdiff(
    spaced(draw_count(fit), min(4000, 30000 / length(chosen)^2)), divergent
  )
  marked <- divergent[spaced(length(divergent), 500)]
  draws <- needed_draws(pick_draws(fit, c(shown, marked), chosen), chosen)
  kind <- rep(c("Draw", "Divergent"), c(length(shown), length(marked)))
  cells <- which(lower.tri(diag(length(chosen))), arr.ind = TRUE)
  panel <- function(i) factor(i, seq_along(chosen), format_label(chosen))
  points <- data.frame(
    x = c(draws[, cells[, 2]]), y = c(draws[, cells[, 1]]), kind = kind,
    row = panel(rep(cells[, 1], each = nrow(draws))),
    column = panel(rep(cells[, 2], each = nrow(draws)))
  )
  points <- points[is.finite(points$x) & is.finite(points$y), ]
  new_plot(points, x = "x", y = "y") +
    ggplot2::geom_point(
      data = points[points$kind == "Draw", ], colour = plot_colours[["main"]],
      alpha = 0.25, size = 0.7, shape = 16
    ) +
    divergence_layers(points[points$kind == "Divergent", ], length(divergent)) +
    ggplot2::facet_grid(row ~ column, scales = "free", switch = "both") +
    ggplot2::labs(x = NULL, y = NULL) +
    ggplot2::theme(
      strip.placement = "outside", panel.spacing = ggplot2::unit(1, "lines")
    )
}

divergence_layers <- function(points, count) {
  if (count > 0) {
    list(
      ggplot2::geom_point(
        data = points, colour = plot_colours[["accent"]], shape = 4, size = 1.5
      ),
      ggplot2::labs(
        subtitle = paste("Crosses mark divergent draws:", format_count(count))
      )
    )
  }
}

plot_path <- function(fit, variables = NULL, ..., steps = 30, chain = 1) {
  check_no_dots(...)
  steps <- min(check_count(steps, max = 1e5), nrow(fit$draws))
  chain <- check_count(chain, max = ncol(fit$draws))
  chosen <- path_variables(fit, variables)
  draws <- matrix(fit$draws[seq_len(steps), chain, chosen], steps)
  if (!all(is.finite(draws))) abort("The path has draws that are not finite.")
  changes <- draws[-1, , drop = FALSE] != draws[-steps, , drop = FALSE]
  moved <- c(TRUE, rowSums(changes) > 0)
  words <- paste0(
    "The first ", format_count(steps), " draws of chain ", chain,
    if (fit$controls$thin > 1) paste(", thinned by", fit$controls$thin)
  )
  plot <- if (length(chosen) == 1) {
    path_in_time(c(draws), moved, chosen)
  } else {
    path_in_plane(fit, draws, moved, chosen)
  }
  plot + ggplot2::labs(subtitle = words)
}

# By default, the main variable, and its variance or else another block.
path_variables <- function(fit, variables) {
  if (!is.null(check_quoted(variables))) {
    chosen <- plot_variables(fit, variables)
    if (length(chosen) > 2) {
      abort("{.arg variables} must name one or two, not {length(chosen)}.")
    }
    return(chosen)
  }
  kept <- fit_variables(fit)
  main <- plot_variables(fit, NULL, fit$model$headline)
  variance <- if (is.null(fit$model$user)) {
    kept[base_names(kept) %in% c("sigma2", "Sigma")]
  }
  others <- main[base_names(main) != base_names(main[1])]
  usual <- unique(c(main[1], variance, others, main, kept))
  utils::head(usual[order(usual %in% fit$model$constant)], 2)
}

path_in_time <- function(x, moved, name) {
  kind <- factor(moved, c(TRUE, FALSE), c("Moved", "Stayed"))
  data <- data.frame(step = seq_along(x), x = x, kind = kind)
  new_plot(data, x = "step", y = "x") +
    (if (length(x) > 1) ggplot2::geom_path(colour = plot_colours[["muted"]])) +
    ggplot2::geom_point(
      columns_aes(colour = "kind", shape = "kind"), size = 2
    ) +
    ggplot2::scale_colour_manual(
      values = unname(plot_colours[c("main", "accent")])
    ) +
    ggplot2::labs(
      x = "Draw", y = format_label(name), colour = NULL, shape = NULL
    )
}

path_in_plane <- function(fit, draws, moved, chosen) {
  stops <- data.frame(
    x = draws[moved, 1], y = draws[moved, 2], stays = tabulate(cumsum(moved))
  )
  route <- stops[c("x", "y")]
  first <- updated_first(fit$model, chosen)
  if (!is.na(first) && nrow(stops) > 1) {
    lagging <- rep(seq_len(nrow(stops)), each = 2)
    route <- route[lagging[-length(lagging)], ]
    route[[first]] <- stops[[first]][lagging[-1]]
  }
  most <- max(stops$stays)
  new_plot(stops, x = "x", y = "y") +
    joint_layers(fit, chosen) +
    (if (nrow(route) > 1) ggplot2::geom_path(data = route, linewidth = 0.4)) +
    ggplot2::geom_point(columns_aes(size = "stays"), shape = 16) +
    ggplot2::geom_point(
      data = stops[1, ], shape = 21, size = 3, fill = plot_colours[["accent"]]
    ) +
    ggplot2::scale_radius(
      "Draws at a point", range = c(1.3, min(1.3 * sqrt(most), 7)),
      breaks = spaced(most, 4), guide = if (most > 1) "legend" else "none"
    ) +
    ggplot2::labs(x = format_label(chosen[1]), y = format_label(chosen[2]))
}

# Which of two variables a Gibbs step draws first, or NA where they move
# together. Built-in models draw their means as one block, before the variances.
updated_first <- function(model, chosen) {
  bases <- base_names(chosen)
  if (inherits(model, "density_model") || !all(chosen %in% model$variables)) {
    return(NA)
  }
  turn <- if (is.null(model$user)) {
    ifelse(
      bases == "effect_size", NA,
      !bases %in% c("mu", "delta", "theta", "difference")
    )
  } else {
    match(bases, base_names(model$variables))
  }
  if (isTRUE(turn[1] != turn[2])) which.min(turn) else NA
}

# Shades the regions that hold 50%, 80%, 95% and 99% of the joint density: the
# target's own if it has just these two variables, and otherwise the draws'.
joint_layers <- function(fit, chosen, cells = 60) {
  some <- pick_draws(fit, spaced(draw_count(fit), 1e5), chosen)
  draws <- needed_draws(some, chosen)
  draws <- draws[is.finite(rowSums(draws)), , drop = FALSE]
  sorted <- lapply(1:2, function(j) sort(draws[, j]))
  if (nrow(draws) < 50 || any(vapply(sorted, is_discrete, TRUE))) {
    return(NULL)
  }
  axes <- lapply(sorted, function(x) {
    window <- grDevices::extendrange(plot_window(x), f = 0.15)
    seq(window[1], window[2], length.out = cells)
  })
  grid <- expand.grid(x = axes[[1]], y = axes[[2]])
  model <- fit$model
  if (inherits(model, "density_model") && setequal(chosen, model$variables)) {
    z <- exact_target(model)(as.matrix(grid[match(model$variables, chosen)]))
    z <- exp(z - max(z))
  } else {
    z <- smooth_counts(draws, axes)
  }
  if (anyNA(z)) {
    return(NULL)
  }
  # Each cell's value is the mass of the cells that are denser.
  order <- order(z, decreasing = TRUE)
  mass <- cumsum(z[order]) / sum(z)
  grid$z <- mass[match(z, z[order])]
  grid$z[z == max(z)] <- 0
  list(
    ggplot2::geom_contour_filled(
      columns_aes(z = "z"), grid, breaks = c(-1, 0.5, 0.8, 0.95, 0.99),
      show.legend = FALSE
    ),
    ggplot2::scale_fill_manual(
      values = c("#6FB1DC", "#9CCBE8", "#C6E1F2", "#E6F2FA"), drop = FALSE
    )
  )
}

smooth_counts <- function(draws, axes) {
  cells <- length(axes[[1]])
  cell <- function(j) {
    i <- round((draws[, j] - axes[[j]][1]) / diff(axes[[j]][1:2])) + 1
    replace(i, i < 1 | i > cells, NA)
  }
  counts <- matrix(tabulate(cell(1) + cells * (cell(2) - 1), cells^2), cells)
  gaps <- outer(seq_len(cells), seq_len(cells), `-`)
  kernel <- stats::dnorm(gaps, sd = cells / 8 * nrow(draws)^(-1 / 6))
  c(kernel %*% counts %*% kernel)
}
