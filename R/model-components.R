# Normal components are a matrix with a row for each: its weight, its mean and
# its covariance. One multivariate normal is a single component.

mean_part <- function(p) 1 + seq_len(p)
matrix_part <- function(p) 1 + p + seq_len(p^2)

component_matrix <- function(components, j, p) {
  matrix(components[j, matrix_part(p)], p)
}

# The inputs of src/r/mixture.c. `parameters` has a row for each draw.
mixture_rows <- function(y, parameters) {
  p <- ncol(y)
  k <- ncol(parameters) / (1 + p + p^2)
  list(y = y, p = p, k = k, parameters = parameters)
}
