# The shape of one variable's draws.

finite_draws <- function(x, name) {
  if (!all(is.finite(range(x)))) x <- x[is.finite(x)]
  if (length(x) == 0) abort("{.code {name}} has no finite draws to plot.")
  x
}

# Few values, or whole numbers in a short range, are shown as bars.
is_discrete <- function(sorted) {
  steps <- diff(sorted)
  values <- sum(steps > 0) + 1
  whole <- all(sorted == round(sorted)) && sum(steps) <= 200
  whole || values == 1 || values <= min(20, length(sorted) / 50)
}

# Where nearly all the draws lie. A heavy tail is cut, or it would leave the
# rest as a spike.
plot_window <- function(sorted, include = NULL) {
  q <- sorted[ceiling(length(sorted) * c(5e-4, 0.05, 0.95, 1 - 5e-4))]
  reach <- 1.5 * (q[3] - q[2])
  if (reach == 0) {
    return(range(sorted))
  }
  ends <- c(max(q[1], q[2] - reach), min(q[4], q[3] + reach))
  # Draws that end just beyond may have met a bound, which is worth showing.
  extremes <- range(sorted)
  near <- abs(extremes - ends) < 0.05 * diff(ends)
  range(ifelse(near, extremes, ends), include)
}

# A kernel estimate from binned draws. It is reflected at the ends, so that no
# mass leaks past a bound, and its width comes from the densest quarter of the
# draws, so that separate modes stay sharp.
density_curve <- function(sorted, window = plot_window(sorted), bins = 512) {
  count <- length(sorted)
  width <- diff(window) / bins
  heights <- bin_counts(sorted, window, bins) / count / width
  spread <- diff(shortest_interval(sorted, 0.25)) / 0.64
  sd <- min(max(1.2 * spread * count^-0.2 / width, 2), bins / 8)
  reach <- ceiling(4 * sd)
  kernel <- stats::dnorm(-reach:reach, sd = sd)
  padded <- c(heights[reach:1], heights, heights[bins + 1 - seq_len(reach)])
  smooth <- stats::filter(padded, kernel / sum(kernel))[reach + seq_len(bins)]
  data.frame(x = window[1] + (seq_len(bins) - 0.5) * width, y = smooth)
}

bin_counts <- function(x, window, bins) {
  x <- x[x >= window[1] & x <= window[2]]
  tabulate(pmin(floor((x - window[1]) / diff(window) * bins) + 1, bins), bins)
}

# The outline of a histogram, as a density.
histogram_curve <- function(sorted, window) {
  bins <- min(max(ceiling(2 * length(sorted)^(1 / 3)), 10), 100)
  edges <- seq(window[1], window[2], length.out = bins + 1)
  heights <- bin_counts(sorted, window, bins) / length(sorted) /
    (diff(window) / bins)
  sides <- rbind(edges[-bins - 1], edges[-1])
  data.frame(x = c(sides), y = rep(heights, each = 2))
}

# The outline of a bar for each value's share.
bar_curve <- function(sorted) {
  runs <- rle(sorted)
  half <- 0.4 * min(diff(runs$values), if (length(runs$values) == 1) 1)
  data.frame(
    x = rep(runs$values, each = 4) + half * c(-1, -1, 1, 1),
    y = rep(runs$lengths / length(sorted), each = 4) * c(0, 1, 1, 0)
  )
}
