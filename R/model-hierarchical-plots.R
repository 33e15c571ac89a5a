# The plots of a hierarchical fit.

most_plotted_groups <- 500
most_labelled_groups <- 40

# The kept groups in the order of their posterior means, with intervals.
ranked_groups <- function(fit, level) {
  model <- fit$model
  column <- match(model$observation$mean, fit_variables(fit))
  if (all(is.na(column))) needed_draws(fit, "theta")
  means <- unname(variable_means(fit)[column])
  ranking <- order(means, na.last = NA)
  rank <- spaced(length(ranking), most_plotted_groups)
  group <- ranking[rank]
  statistics <- summarise_array(
    fit$draws, column[group], level, cores = fit$controls$cores,
    step = max(1, min(draw_count(fit) %/% 2500, nrow(fit$draws)))
  )
  data.frame(
    rank = rank, label = strtrim(format_label(model$data$labels[group]), 40),
    mean = means[group], lower = statistics[, "lower"],
    upper = statistics[, "upper"], observed = model$data$mean[group],
    size = (model$data$se %||% model$data$n)[group], row.names = NULL
  )
}

# A dashed line at the posterior mean of mu, if that was kept.
overall_mean_line <- function(fit) {
  if ("mu" %in% fit_variables(fit)) {
    ggplot2::geom_hline(
      yintercept = mean(needed_draws(fit, "mu")), linetype = "dashed",
      colour = plot_colours[["accent"]]
    )
  }
}

groups_caption <- function(fit, shown) {
  count <- length(fit$model$data$labels)
  paste(collapse = " ", c(
    if ("mu" %in% fit_variables(fit)) "The dashed line is the mean of mu.",
    if (nrow(shown) < count) {
      paste(nrow(shown), "of the", format_count(count), "groups are shown.")
    }
  ))
}

outcome_label <- function(fit) {
  if (is.null(fit$model$data$group_term)) {
    return("theta")
  }
  paste("Mean", format_label(fit$model$data$outcome))
}

plot_groups <- function(fit, ..., level = 0.95) {
  check_no_dots(...)
  shown <- ranked_groups(fit, check_fraction(level))
  few <- nrow(shown) <= most_labelled_groups
  plot <- new_plot(shown, x = "rank", y = "mean") +
    ggplot2::geom_linerange(
      columns_aes(ymin = "lower", ymax = "upper"),
      colour = plot_colours[["fill"]], linewidth = if (few) 1.2 else 0.5
    ) +
    overall_mean_line(fit) +
    ggplot2::geom_point(
      colour = plot_colours[["main"]], size = if (few) 2 else 0.6
    ) +
    ggplot2::labs(
      title = paste(
        "Each group's mean, with its", format_percent(level), "interval"
      ),
      x = if (!few) "Rank of the group", y = outcome_label(fit),
      caption = groups_caption(fit, shown)
    )
  if (!few) {
    return(plot)
  }
  plot + ggplot2::coord_flip() + ggplot2::scale_x_continuous(
    breaks = shown$rank, labels = shown$label
  )
}

plot_shrinkage <- function(fit, ...) {
  check_no_dots(...)
  if (fit$model$prior_only) {
    abort("Draws from the prior alone have no data to shrink.")
  }
  shown <- ranked_groups(fit, 0.95)
  few <- nrow(shown) <= most_labelled_groups
  kinds <- c("Sample mean", "Posterior mean")
  ends <- data.frame(
    shown[c("rank", "size", "label")], mean = c(shown$observed, shown$mean),
    kind = factor(rep(kinds, each = nrow(shown)), kinds), row.names = NULL
  )
  labels <- if (few) {
    ggplot2::geom_text(
      columns_aes(label = "label"), ends[ends$kind == kinds[1], ], hjust = 1,
      nudge_x = -0.02, size = 3, check_overlap = TRUE,
      colour = plot_colours[["ink"]]
    )
  }
  new_plot(ends, x = "kind", y = "mean", group = "rank", colour = "size") +
    ggplot2::geom_line(linewidth = if (few) 0.6 else 0.3) +
    ggplot2::geom_point(size = if (few) 1.8 else 0.6) +
    labels + overall_mean_line(fit) +
    ggplot2::scale_x_discrete(expand = c(0, 0.25)) +
    ggplot2::scale_colour_viridis_c(end = 0.85, direction = -1) +
    ggplot2::theme(legend.position = "right") +
    ggplot2::labs(
      title = "How far each group's mean is pulled towards the others",
      colour = if (is.null(fit$model$data$se)) "Size" else "Standard\nerror",
      x = NULL, y = outcome_label(fit), caption = groups_caption(fit, shown)
    )
}

# The groups, unless none was kept.
plot_hierarchy <- function(fit, ..., level = 0.95) {
  kept <- any(fit$model$observation$mean %in% fit_variables(fit))
  (if (kept) plot_groups else plot_posterior)(fit, ..., level = level)
}
