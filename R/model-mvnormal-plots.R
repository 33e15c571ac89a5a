# Rows of several outcomes, under one normal component or a mixture of them.

# Normal `components` over one or two columns of the data. Shares and densities
# are averaged over the rows of `parameters`.
plot_components <- function(y, components, columns,
                            parameters = rbind(c(components))) {
  p <- ncol(y)
  k <- nrow(components)
  shown <- plotted_columns(columns, colnames(y))
  cells <- c(1, 1 + shown, 1 + p + outer(shown, (shown - 1) * p, "+"))
  margin <- components[, cells, drop = FALSE]
  plot <- if (length(shown) == 1) {
    kept <- outer(seq_len(k), (cells - 1) * k, "+")
    plot_histogram(y[, shown], margin, parameters[, kept, drop = FALSE])
  } else {
    y <- y[stats::complete.cases(y[, shown, drop = FALSE]), , drop = FALSE]
    y <- y[spaced(nrow(y), min(nrow(y), 5000)), , drop = FALSE]
    shares <- .Call(C_mixture_average, mixture_rows(y, parameters), FALSE)
    class <- if (k == 1) rep(1, nrow(y)) else max.col(shares, "first")
    plot_ellipses(y[, shown, drop = FALSE], class, margin)
  }
  labels <- c(format_label(colnames(y)[shown]), "Density")
  plot + ggplot2::labs(x = labels[1], y = labels[2]) +
    ggplot2::scale_colour_manual(
      "Component", values = plot_palette(k), limits = as.character(seq_len(k)),
      guide = if (k > 1) ggplot2::guide_legend(nrow = 1 + k %/% 11) else "none"
    )
}

plotted_columns <- function(columns, known, most = 2) {
  if (is.null(columns)) {
    return(seq_len(min(length(known), most)))
  }
  if (!is.character(columns) || !length(columns) %in% seq_len(most) ||
        anyNA(columns) || anyDuplicated(columns)) {
    abort_argument("columns", paste("up to", most, "column names"), columns)
  }
  unknown <- setdiff(columns, known)
  if (length(unknown) > 0) abort_unknown("`columns` choice", unknown[1], known)
  match(columns, known)
}

plot_histogram <- function(values, components, parameters) {
  values <- values[!is.na(values)]
  sds <- sqrt(components[, 3])
  # Each component adds points of its own, so that a narrow one is not missed.
  own <- outer(sds, seq(-3.5, 3.5, by = 0.1)) + components[, 2]
  shown <- if (length(unique(values)) > 1) values else own
  ends <- grDevices::extendrange(shown, f = 0.1)
  x <- sort(c(seq(ends[1], ends[2], length.out = 301), own))
  x <- x[x >= ends[1] & x <= ends[2]]
  total <- .Call(C_mixture_average, mixture_rows(cbind(x), parameters), TRUE)
  parts <- do.call(rbind, lapply(seq_along(sds), function(j) {
    y <- components[j, 1] * stats::dnorm(x, components[j, 2], sds[j])
    data.frame(x, y, component = as.character(j))
  }))
  new_plot() + histogram_bars(values) +
    ggplot2::geom_line(
      columns_aes(x = "x", y = "y"), data.frame(x, y = c(total)),
      colour = plot_colours[["ink"]], linewidth = 1
    ) +
    ggplot2::geom_line(
      columns_aes(x = "x", y = "y", colour = "component"), parts,
      linewidth = 0.6
    )
}

histogram_bars <- function(values) {
  if (length(values) == 0) {
    return(NULL)
  }
  breaks <- pretty(values, min(80, 4 + 3 * length(values)^(1 / 3)))
  if (length(breaks) == 1) breaks <- breaks + c(-0.5, 0.5)
  counts <- tabulate(findInterval(values, breaks, all.inside = TRUE),
                     length(breaks) - 1)
  bars <- data.frame(
    from = breaks[-length(breaks)], to = breaks[-1],
    height = counts / diff(breaks) / length(values)
  )
  ggplot2::geom_rect(
    columns_aes(xmin = "from", xmax = "to", ymax = "height"), bars, ymin = 0,
    fill = "grey85", colour = "white", linewidth = 0.2
  )
}

plot_ellipses <- function(y, class, components) {
  angle <- seq(0, 2 * pi, length.out = 101)
  rings <- expand.grid(j = seq_len(nrow(components)), level = c(0.5, 0.95))
  paths <- do.call(rbind, Map(rings$j, rings$level, f = function(j, level) {
    circle <- sqrt(stats::qchisq(level, 2)) * rbind(cos(angle), sin(angle))
    ring <- components[j, 2:3] +
      covariance_factor(component_matrix(components, j, 2)) %*% circle
    data.frame(
      x = ring[1, ], y = ring[2, ], component = as.character(j),
      ring = paste(j, level)
    )
  }))
  points <- data.frame(x = y[, 1], y = y[, 2], component = as.character(class))
  new_plot(points, x = "x", y = "y", colour = "component") +
    ggplot2::geom_point(size = 1, alpha = if (nrow(y) > 1000) 0.2 else 0.5) +
    ggplot2::geom_path(columns_aes(group = "ring"), paths, linewidth = 0.7) +
    ggplot2::labs(subtitle = "Ellipses hold 50% and 95% of the probability")
}

# Each column's observed values against replicates; see replicate_rows().
plot_replicated_rows <- function(y, parameters, generate, ...,
                                 replicates = 30, columns = NULL) {
  check_no_dots(...)
  replicates <- check_count(replicates, max = 1000)
  shown <- plotted_columns(columns, colnames(y), most_panels)
  n <- min(nrow(y), most_plotted_rows)
  sets <- replicate_rows(parameters, n, colnames(y), replicates, generate)
  panels <- lapply(shown, function(j) {
    observed <- y[!is.na(y[, j]), j]
    observed <- observed[spaced(length(observed), n)]
    c(list(observed), lapply(sets, \(x) as.matrix(x)[seq_along(observed), j]))
  })
  plot_sets(stats::setNames(panels, colnames(y)[shown]))
}

plot_mvnormal <- function(fit, ..., columns = NULL) {
  check_no_dots(...)
  component <- rbind(c(1, colMeans(mvnormal_draws(fit))))
  plot_components(mvnormal_rows(fit), component, columns)
}
