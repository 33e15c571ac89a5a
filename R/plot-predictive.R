# The data against data sets that the model replicates.

most_plotted_rows <- 5000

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
