# The look that all plots share. Colours are Okabe and Ito's, which stay apart
# under the common kinds of colour blindness.

plot_colours <- c(
  main = "#0072B2", fill = "#9CCBE8", accent = "#D55E00", region = "#E69F00",
  muted = "#7F7F7F", ink = "#222222"
)

# A colour for each of `count` chains, groups or components.
plot_palette <- function(count) {
  okabe_ito <- c(
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000"
  )
  if (count <= 7) okabe_ito[seq_len(count)] else grDevices::hcl.colors(count)
}

plot_theme <- function() {
  ggplot2::theme_minimal() + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_line(colour = "grey93"),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.title.position = "plot",
    strip.text = ggplot2::element_text(face = "bold"),
    legend.position = "bottom"
  )
}

# An empty plot in that look. The dots map aesthetics to columns, by name:
# `new_plot(data, x = "value")`.
new_plot <- function(data = NULL, ...) {
  ggplot2::ggplot(data, columns_aes(...)) + plot_theme()
}

columns_aes <- function(...) {
  do.call(ggplot2::aes, lapply(list(...), as.name))
}

# A panel for each level of the column `variable`.
variable_panels <- function(scales = "free", ...) {
  ggplot2::facet_wrap("variable", scales = scales, ...)
}

# Binds the data frames that `f` gives for each name, in a column `variable`.
stack_panels <- function(names, f) {
  parts <- lapply(names, f)
  data <- do.call(rbind, parts)
  if (!is.null(data)) {
    panel <- rep(seq_along(names), vapply(parts, NROW, 0))
    data$variable <- factor(panel, seq_along(names), format_label(names))
  }
  data
}
