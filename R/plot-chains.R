# Plots that compare the chains.

# By default, the variables that failed the convergence check, then those that
# print() shows.
diagnostic_variables <- function(fit, variables, most = most_panels,
                                 limit = 100) {
  if (is.null(check_quoted(variables))) {
    shown <- fit_variables(fit)[shown_variables(fit)]
    usual <- union(rownames(fit$problems), shown)
    varying <- setdiff(usual, fit$model$constant)
    chosen <- utils::head(if (length(varying) > 0) varying else usual, most)
    return(chosen[order(match(chosen, shown))])
  }
  chosen <- plot_variables(fit, variables)
  if (length(chosen) > limit) {
    inform(
      "Showing the first {limit} of {format_count(length(chosen))} variables."
    )
  }
  utils::head(chosen, limit)
}

# A line for each chain in a panel for each variable. `f` takes one variable's
# iteration by chain matrix, and gives matrices `x` and `y` with those columns.
chain_plot <- function(fit, variables, f, scales = "free_y") {
  chains <- ncol(fit$draws)
  chosen <- diagnostic_variables(fit, variables, limit = 36)
  data <- stack_panels(chosen, function(name) {
    points <- f(`dim<-`(draw_columns(fit, name)[[1]], dim(fit$draws)[1:2]))
    data.frame(x = c(points$x), y = c(points$y), chain = c(col(points$y)))
  })
  data$chain <- factor(data$chain)
  left <- if (is.null(variables)) dim(fit$draws)[3] - length(chosen) else 0
  new_plot(data[is.finite(data$y), ], x = "x", y = "y", colour = "chain") +
    variable_panels(scales) +
    ggplot2::scale_colour_manual(
      "Chain", values = plot_palette(chains),
      guide = if (chains %in% 2:8) chain_legend() else "none"
    ) +
    ggplot2::labs(caption = if (left > 0 && length(chosen) == most_panels) {
      paste("and", format_count(left), "more variables")
    })
}

chain_legend <- function() {
  ggplot2::guide_legend(nrow = 1, override.aes = list(alpha = 1, linewidth = 1))
}

# A line needs two points.
chain_lines <- function(fit, ...) {
  if (nrow(fit$draws) > 1) ggplot2::geom_path(...) else ggplot2::geom_point()
}

plot_trace <- function(fit, variables = NULL, ...) {
  check_no_dots(...)
  panels <- length(suppressMessages(diagnostic_variables(fit, variables)))
  stretches <- min(max(8000 %/% (ncol(fit$draws) * panels), 30), 600)
  chain_plot(fit, variables, function(x) trace_points(x, stretches)) +
    chain_lines(fit, linewidth = 0.25, alpha = 0.7) +
    ggplot2::scale_x_continuous(labels = format_ticks, n.breaks = 4) +
    ggplot2::labs(x = "Draw", y = NULL)
}

format_ticks <- function(x) {
  large <- isTRUE(max(x, na.rm = TRUE) >= 1e4)
  if (large) paste0(format_count(x / 1000), ifelse(x > 0, "k", "")) else x
}

# The lowest and highest draw of each stretch of a chain, in their order.
trace_points <- function(x, stretches) {
  count <- nrow(x)
  if (count <= 2 * stretches) {
    return(list(x = row(x), y = x))
  }
  size <- ceiling(count / stretches)
  starts <- seq(0, count - 1, by = size)
  grid <- pmin(outer(starts, seq_len(size), `+`), count)
  at <- apply(x, 2, function(chain) {
    values <- `dim<-`(chain[grid], dim(grid))
    if (anyNA(values)) values[is.na(values)] <- stats::median(chain, TRUE)
    ends <- c(max.col(values, "first"), max.col(-values, "first"))
    sort(starts + ends, na.last = TRUE)
  })
  list(x = at, y = `dim<-`(x[cbind(c(at), c(col(at)))], dim(at)))
}

plot_rank <- function(fit, variables = NULL, ..., bins = 20) {
  check_no_dots(...)
  bins <- check_count(bins, min = 2, max = 1000)
  shares <- function(x) {
    x <- x[spaced(nrow(x), ceiling(1e5 / ncol(x))), , drop = FALSE]
    cuts <- sort(x[spaced(length(x), 2e4)])
    cuts <- cuts[ceiling(length(cuts) * seq_len(bins - 1) / bins)]
    # Tied draws fill one bin and leave its neighbours empty, for all chains.
    counts <- apply(x, 2, function(chain) {
      tabulate(findInterval(chain, cuts, left.open = TRUE) + 1, bins)
    })
    filled <- which(rowSums(counts) > 0)
    edges <- c(0, cumsum(rowSums(counts)[filled]) / sum(counts))
    relative <- (counts / rowMeans(counts))[filled, , drop = FALSE]
    y <- relative[rep(seq_along(filled), each = 2), , drop = FALSE]
    x <- rbind(edges[-length(edges)], edges[-1])
    list(x = rep(x, ncol(y)), y = y)
  }
  chain_plot(fit, variables, shares, "fixed") +
    ggplot2::geom_hline(yintercept = 1, colour = plot_colours[["muted"]]) +
    ggplot2::geom_path(linewidth = 0.5) +
    ggplot2::expand_limits(y = c(0, 2)) +
    ggplot2::scale_x_continuous(breaks = 0:2 / 2, labels = c(0, 0.5, 1)) +
    ggplot2::labs(x = "Rank among all draws", y = "Relative frequency")
}

plot_acf <- function(fit, variables = NULL, ..., lags = 30) {
  check_no_dots(...)
  lags <- min(check_count(lags, max = 10000), nrow(fit$draws) - 1)
  correlations <- function(x) {
    x <- utils::tail(x, max(2e5 %/% ncol(x), 20 * lags), keepnums = FALSE)
    y <- apply(x, 2, function(chain) {
      if (!all(is.finite(chain)) || min(chain) == max(chain)) {
        return(rep(1, lags + 1))
      }
      chain <- chain / max(abs(chain))
      c(stats::acf(chain, lags, plot = FALSE, na.action = identity)$acf)
    })
    y <- matrix(y, lags + 1)
    list(x = row(y) - 1, y = y)
  }
  chain_plot(fit, variables, correlations, "fixed") +
    ggplot2::geom_hline(yintercept = 0, colour = plot_colours[["muted"]]) +
    chain_lines(fit, linewidth = 0.5) +
    ggplot2::labs(x = "Lag", y = "Autocorrelation")
}
