# The data against data sets that the model replicates.

most_plotted_rows <- 5000

plot_predictive <- function(fit, ..., replicates = 30, groups = NULL) {
  check_no_dots(...)
  replicates <- check_count(replicates, max = 1000)
  data <- observed_groups(fit, "replicate them")
  if (is.null(data$rows)) {
    return(plot_replicated_means(fit, chosen_groups(data, groups, 40)))
  }
  chosen <- chosen_groups(data, groups, most_panels)
  rows <- group_rows(data)
  members <- lapply(chosen, function(group) {
    own <- which(rows$group == group)
    own[spaced(length(own), most_plotted_rows)]
  })
  panel <- rep(seq_along(chosen), lengths(members))
  sets <- c(
    list(rows$y[unlist(members)]),
    replicate_groups(fit, chosen[panel], replicates)
  )
  panels <- lapply(seq_along(chosen), \(i) lapply(sets, `[`, panel == i))
  plot_sets(stats::setNames(panels, data$labels[chosen])) +
    ggplot2::labs(x = format_label(data$outcome))
}

# By default the largest groups, in their own order.
chosen_groups <- function(data, groups, most) {
  if (is.null(groups)) {
    return(sort(utils::head(order(-data$n), most)))
  }
  if (!is.atomic(groups) || !length(groups) %in% seq_len(most)) {
    abort_argument("groups", paste("from 1 to", most, "labels"), groups)
  }
  groups <- unique(given_labels(groups, data$labels, "groups"))
  unknown <- setdiff(groups, data$labels)
  if (length(unknown) > 0) {
    abort_unknown("`groups` label", unknown[1], data$labels)
  }
  match(groups, data$labels)
}

# Each of the named `panels` is a list of samples: the data, then replicates.
plot_sets <- function(panels) {
  curves <- stack_panels(names(panels), \(name) set_curves(panels[[name]]))
  curves$kind <- factor(curves$set > 1, c(FALSE, TRUE), c("Data", "Replicates"))
  observed <- curves$set == 1
  new_plot(curves, x = "x", y = "y", group = "set", colour = "kind") +
    ggplot2::geom_line(data = curves[!observed, ], linewidth = 0.3) +
    ggplot2::geom_line(data = curves[observed, ], linewidth = 0.9) +
    (if (length(panels) > 1) variable_panels()) +
    ggplot2::scale_colour_manual(
      NULL, limits = levels(curves$kind),
      values = unname(plot_colours[c("ink", "fill")])
    ) +
    ggplot2::labs(
      x = if (length(panels) == 1) format_label(names(panels)), y = "Density"
    )
}

# All curves share a bandwidth, so that they differ only as their samples do.
set_curves <- function(sets) {
  pooled <- unlist(sets[-1])
  ends <- stats::quantile(pooled, c(0.005, 0.25, 0.75, 0.995), names = FALSE)
  spread <- (ends[3] - ends[2]) / 1.35
  own <- stats::IQR(sets[[1]]) / 1.35
  if (length(sets[[1]]) >= 10 && own > 0) spread <- min(spread, own)
  bandwidth <- 0.9 * (if (spread > 0) spread else 1) * length(sets[[1]])^-0.2
  window <- range(
    sets[[1]], max(ends[1], ends[2] - 4 * (ends[3] - ends[2])),
    min(ends[4], ends[3] + 4 * (ends[3] - ends[2]))
  ) + c(-1, 1) * bandwidth
  y <- vapply(sets, FUN.VALUE = numeric(128), function(x) {
    stats::density(x, bandwidth, n = 128, from = window[1], to = window[2])$y
  })
  x <- seq(window[1], window[2], length.out = 128)
  data.frame(x = x, y = c(y), set = c(col(y)))
}

# Summaries have only their means to compare.
plot_replicated_means <- function(fit, chosen) {
  data <- fit$model$data
  draws <- pick_draws(fit, spaced(draw_count(fit), 4000))
  parameters <- group_parameters(draws, data$labels[chosen])
  errors <- parameters$sd * stats::rnorm(length(parameters$sd))
  means <- parameters$mean + sweep(errors, 2, sqrt(data$n[chosen]), `/`)
  ends <- apply(means, 2, credible_interval, 0.95)
  labels <- format_label(data$labels[chosen])
  rows <- data.frame(
    group = factor(labels, rev(labels)), mean = data$mean[chosen],
    lower = ends[1, ], upper = ends[2, ]
  )
  new_plot(rows, x = "mean", y = "group") +
    ggplot2::geom_segment(
      columns_aes(x = "lower", xend = "upper", yend = "group"),
      colour = plot_colours[["fill"]], linewidth = 2
    ) +
    ggplot2::geom_point(colour = plot_colours[["ink"]]) +
    ggplot2::labs(
      x = "Group mean", y = NULL,
      subtitle = "The data, and 95% intervals of replicates"
    )
}
