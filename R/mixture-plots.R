#' @rdname ergodic_mixture
#' @export
plot.ergodic_mixture <- function(x, type = "density", ..., columns = NULL) {
  check_no_dots(...)
  switch(check_choice(type, c("density", "trace", if (!is.null(x$bic)) "bic")),
    density = {
      held <- held_components(x)[!x$emptied, , drop = FALSE]
      plot_components(x$y, held, columns)
    },
    trace = plot_line(
      seq_along(x$trace), x$trace, "Iteration",
      if (is.null(x$bic)) "Lower bound" else "Log likelihood"
    ),
    bic = plot_line(
      x$bic$k[!x$bic$collapsed], x$bic$BIC[!x$bic$collapsed],
      "Components", "BIC (smaller is better)"
    )
  )
}

#' @rdname ergodic_mixture
#' @exportS3Method ggplot2::autoplot ergodic_mixture
autoplot.ergodic_mixture <- function(object, ...) { # nolint: object_name.
  plot(object, ...)
}

plot_line <- function(x, y, x_label, y_label) {
  colour <- plot_colours[["main"]]
  new_plot(data.frame(x, y), x = "x", y = "y") +
    (if (length(x) > 1) ggplot2::geom_line(colour = colour)) +
    (if (length(x) <= 100) ggplot2::geom_point(colour = colour)) +
    ggplot2::scale_x_continuous(breaks = \(ends) unique(round(pretty(ends)))) +
    ggplot2::labs(x = x_label, y = y_label)
}
