most_panels <- 12

plot_posterior <- function(fit, variables = NULL, ..., level = 0.95,
                           interval = c("central", "hdi"), reference = NULL,
                           rope = NULL, prior = TRUE) {
  check_no_dots(...)
  level <- check_fraction(level)
  interval <- check_choice(interval, c("central", "hdi"))
  prior <- check_flag(prior)
  variables <- plot_variables(fit, variables, fit$model$headline)
  if (missing(reference) && identical(variables, "difference")) reference <- 0
  if (!is.null(reference)) reference <- check_number(reference)
  if (!is.null(rope)) rope <- check_rope(rope)
  blocks <- utils::head(unique(base_names(variables)), most_panels)
  if (!all(base_names(variables) %in% blocks)) {
    inform("Showing the first {most_panels} blocks of {.arg variables}.", FALSE)
    variables <- variables[base_names(variables) %in% blocks]
  }
  ends <- stats::confint(fit, variables, level, interval)
  words <- paste(
    format_percent(level, 12),
    if (interval == "hdi") "highest-density interval" else "interval"
  )
  marks <- list(reference = reference, rope = rope)
  if (length(variables) > most_panels) {
    return(plot_intervals(fit, ends, words, marks))
  }
  plot <- plot_densities(fit, ends, words, marks, prior)
  if (length(variables) > 1) {
    return(plot + variable_panels() + ggplot2::labs(x = NULL))
  }
  plot + ggplot2::labs(
    x = axis_label(fit, variables),
    subtitle = describe_posterior(fit, ends, words, marks)
  )
}

check_rope <- function(rope) {
  rope <- check_numbers(rope)
  if (length(rope) != 2 || rope[1] >= rope[2]) {
    abort_argument("rope", "a lower and an upper end", rope)
  }
  unname(c(rope))
}

axis_label <- function(fit, variable) {
  labels <- format_label(fit$model$data$labels %||% character())
  if (variable == "difference" && length(labels) == 2) {
    return(paste0("difference (", labels[1], " minus ", labels[2], ")"))
  }
  if (variable == "difference" && inherits(fit$model, "paired_model")) {
    return(paste0("difference (", format_label(fit$model$data$outcome), ")"))
  }
  format_label(variable)
}

describe_posterior <- function(fit, ends, words, marks) {
  x <- finite_draws(draw_columns(fit, rownames(ends))[[1]], rownames(ends))
  shown <- format_estimate(c(mean(x), ends), rep(diff(c(ends)) / 100, 3))
  shares <- c(
    if (!is.null(marks$reference)) {
      above <- format_percent(mean(x > marks$reference))
      paste(above, "above", format_number(marks$reference))
    },
    if (!is.null(marks$rope)) {
      inside <- format_percent(mean(x >= marks$rope[1] & x <= marks$rope[2]))
      region <- paste(format_number(marks$rope), collapse = " to ")
      paste(inside, "within", region)
    }
  )
  paste0(
    "Mean ", shown[1], ", ", words, " ", shown[2], " to ", shown[3],
    if (length(shares) > 0) paste0("\n", toString(shares))
  )
}

mark_layers <- function(marks) {
  list(
    if (!is.null(marks$rope)) {
      ggplot2::annotate(
        "rect", xmin = marks$rope[1], xmax = marks$rope[2], ymin = -Inf,
        ymax = Inf, fill = plot_colours[["region"]], alpha = 0.25
      )
    },
    if (!is.null(marks$reference)) {
      ggplot2::geom_vline(
        xintercept = marks$reference, colour = plot_colours[["ink"]],
        linetype = "dotted"
      )
    }
  )
}

plot_densities <- function(fit, ends, words, marks, prior) {
  variables <- rownames(ends)
  plain <- fit$model$prior_only || inherits(fit$model, "density_model")
  own <- if (plain) "Draws" else "Posterior"
  panels <- lapply(stats::setNames(nm = variables), function(name) {
    density_panel(fit, name, ends[name, ], unlist(marks), prior)
  })
  part <- function(key) stack_panels(variables, \(name) panels[[name]][[key]])
  lines <- rbind(cbind(part("curve"), line = own), part("overlay"))
  kinds <- unique(lines$line)
  lines$line <- factor(lines$line, kinds)
  discrete <- all(vapply(panels, `[[`, TRUE, "discrete"))
  new_plot(lines, x = "x", y = "y") +
    ggplot2::geom_polygon(
      columns_aes(fill = "fill"), cbind(part("shade"), fill = words)
    ) +
    mark_layers(marks) +
    ggplot2::geom_path(
      columns_aes(colour = "line", linetype = "line"), linewidth = 0.7
    ) +
    ggplot2::scale_fill_manual(NULL, values = plot_colours[["fill"]]) +
    ggplot2::scale_colour_manual(
      NULL, values = unname(plot_colours[c("main", "accent")])
    ) +
    ggplot2::scale_linetype_manual(NULL, values = c("solid", "dashed")) +
    (if (discrete) ggplot2::scale_x_continuous(breaks = whole_breaks)) +
    ggplot2::labs(y = if (discrete) "Probability" else "Density")
}

whole_breaks <- function(limits) {
  breaks <- pretty(limits)
  whole <- breaks[abs(breaks - round(breaks)) < 1e-9]
  if (length(whole) > 1) whole else breaks
}

# The outline of one variable, the part of it within `ends`, and its overlay.
density_panel <- function(fit, name, ends, marks, prior) {
  x <- finite_draws(draw_columns(fit, name)[[1]], name)
  sorted <- sort(x[spaced(length(x), 1e5)])
  if (!all(is.finite(ends))) ends <- range(sorted)
  discrete <- is_discrete(sorted)
  window <- plot_window(sorted, ends)
  targeted <- identical(fit$model$variables, name) &&
    inherits(fit$model, "density_model")
  curve <- if (discrete) {
    bar_curve(sorted)
  } else if (targeted) {
    histogram_curve(sorted, window)
  } else {
    density_curve(sorted, window)
  }
  overlay <- if (targeted) {
    target_curve(fit$model, sorted, window, discrete)
  } else if (prior && !discrete && name %in% fit$model$variables) {
    prior_curve(fit, name, range(window, marks))
  }
  # A prior or target may be infinite at a bound.
  overlay <- overlay[which(overlay$y < 3 * max(curve$y)), ]
  if (discrete) ends <- ends + c(-1, 1) * (curve$x[3] - curve$x[1]) * 0.51
  list(
    curve = curve, shade = shade_curve(curve, ends), overlay = overlay,
    discrete = discrete
  )
}

shade_curve <- function(curve, ends) {
  edge <- curve$y[pmax(findInterval(ends, curve$x), 1)]
  inside <- curve$x > ends[1] & curve$x < ends[2]
  data.frame(
    x = unname(c(ends[c(1, 1)], curve$x[inside], ends[c(2, 2)])),
    y = c(0, edge[1], curve$y[inside], edge[2], 0)
  )
}

# Many variables: a row for each, and a scale for each block. Past 40 they are
# sorted, and few are named.
plot_intervals <- function(fit, ends, words, marks) {
  variables <- rownames(ends)
  blocks <- base_names(variables)
  rows <- data.frame(
    label = format_label(variables), lower = ends[, 1], upper = ends[, 2],
    mean = variable_means(fit)[variables],
    variable = factor(blocks, unique(blocks))
  )
  rows <- rows[is.finite(rows$mean), ]
  many <- nrow(rows) > 40
  place <- if (many) rows$mean else -seq_len(nrow(rows))
  rows <- rows[order(rows$variable, place), ]
  # The gap keeps one block's labels out of the next one's panel.
  rows$row <- seq_len(nrow(rows)) + nrow(rows) * as.integer(rows$variable)
  named <- unlist(lapply(split(seq_len(nrow(rows)), rows$variable), \(own) {
    own[spaced(length(own), if (many) 15 else 40)]
  }), use.names = FALSE)
  new_plot(rows, x = "mean", y = "row") +
    mark_layers(marks) +
    ggplot2::geom_segment(
      columns_aes(x = "lower", xend = "upper", yend = "row"),
      colour = plot_colours[["fill"]], linewidth = min(1.2, 80 / nrow(rows))
    ) +
    ggplot2::geom_point(
      colour = plot_colours[["main"]], size = if (many) 0.7 else 1.8
    ) +
    (if (nlevels(rows$variable) > 1) variable_panels()) +
    ggplot2::scale_y_continuous(
      breaks = rows$row[named], labels = rows$label[named]
    ) +
    ggplot2::labs(
      x = paste("Mean and", words), y = NULL,
      subtitle = if (many) {
        paste(format_count(nrow(rows)), "variables, in order of their means")
      }
    )
}
