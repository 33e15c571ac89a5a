# Grouped data against data sets that the model replicates.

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
