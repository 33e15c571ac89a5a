# Cases for gibbs_mvnormal() and gibbs_mixture(). The scales are unequal and the
# correlations strong, so that a transposed factor shows.

shape <- matrix(c(1, 0.8, -0.5, 0.8, 1, -0.3, -0.5, -0.3, 1), 3) *
  tcrossprod(c(2, 30, 0.1))
centre <- c(5, -100, 1)

normal_rows <- function(n, mean, covariance) {
  t(mean + t(chol(covariance)) %*% matrix(rnorm(n * length(mean)), ncol = n))
}

log_density <- function(y, mean, covariance) {
  root <- chol(covariance)
  z <- backsolve(root, t(y) - mean, transpose = TRUE)
  -colSums(z^2) / 2 - sum(log(sqrt(2 * pi) * diag(root)))
}

# One draw of theta and Sigma from their priors, in plain R.
draw_parameters <- function(prior, p) {
  given <- prior$Sigma
  sigma <- switch(attr(given, "family"),
    inv_wishart = solve(rWishart(1, given$df, solve(given$scale))[, , 1]),
    inv_chisq = given$df * given$variance / rchisq(1, given$df),
    inv_gamma = given$scale / rgamma(1, given$shape),
    fixed = given$value
  )
  sigma <- matrix(sigma, p)
  given <- prior$theta
  theta <- switch(attr(given, "family"),
    mvnormal = normal_rows(1, given$mean, given$covariance),
    conjugate = normal_rows(1, given$mean, sigma / given$n),
    normal = rnorm(p, given$mean, given$sd),
    fixed = given$value
  )
  list(theta = c(theta), Sigma = (sigma + t(sigma)) / 2)
}

# Named as a fit names them, for columns that go by position.
name_values <- function(base, x) {
  indices <- expand.grid(lapply(dim(as.array(x)), seq_len))
  setNames(c(x), paste0(base, "[", do.call(paste, c(indices, sep = ",")), "]"))
}

block <- function(draw, base) draw[startsWith(names(draw), base)]
is_fixed <- function(prior) attr(prior, "family") == "fixed"

mvnormal_case <- function(theta, sigma, n = 8, p = 3, hide = identity) {
  prior <- list(theta = theta, Sigma = sigma)
  list(
    simulate = function() {
      x <- draw_parameters(prior, p)
      truth <- c(name_values("theta", x$theta), name_values("Sigma", x$Sigma),
                 name_values("rho", cov2cor(x$Sigma)))
      list(truth = truth, data = hide(normal_rows(n, x$theta, x$Sigma)))
    },
    fit = function(data, ...) gibbs_mvnormal(data, prior, ...),
    log_lik = function(draws, data) {
      patterns <- split(seq_len(n), c(is.na(data) %*% 2^seq_len(p)))
      apply(draws, 1, function(draw) {
        sigma <- matrix(block(draw, "Sigma"), p)
        sum(unlist(lapply(patterns, function(rows) {
          seen <- !is.na(data[rows[1], ])
          log_density(
            data[rows, seen, drop = FALSE], block(draw, "theta")[seen],
            sigma[seen, seen, drop = FALSE]
          )
        })))
      })
    },
    quantities = function(draws) {
      draws[, c(
        rep(!is_fixed(theta), p),
        !is_fixed(sigma) & c(upper.tri(diag(p), TRUE), upper.tri(diag(p)))
      ), drop = FALSE]
    }
  )
}

# Patterns of one row, and of enough rows to be rotated with some to spare.
hide_patterns <- function(y) {
  y[1:6, c(1, 3)] <- NA
  y[7:11, 2] <- NA
  y[12, 3] <- NA
  y
}

hide_by_first_column <- function(y) {
  y[rank(y[, 1]) > 8, 2] <- NA
  y
}

mixture_case <- function(theta, sigma, k = 2, p = 2, alpha = 2, n = 10) {
  prior <- list(weight = prior_dirichlet(alpha), theta = theta, Sigma = sigma)
  components <- function(draw) {
    values <- matrix(draw, k)
    lapply(seq_len(k), function(j) {
      list(
        weight = values[j, 1], theta = values[j, 1 + seq_len(p)],
        Sigma = matrix(values[j, -seq_len(p + 1)], p)
      )
    })
  }
  list(
    simulate = function() {
      weight <- proportions(rgamma(k, alpha))
      parts <- replicate(k, draw_parameters(prior, p), simplify = FALSE)
      values <- t(sapply(parts, unlist))
      rows <- lapply(parts[sample.int(k, n, TRUE, weight)], function(x) {
        normal_rows(1, x$theta, x$Sigma)
      })
      list(data = do.call(rbind, rows), truth = c(
        name_values("weight", weight),
        name_values("theta", matrix(values[, seq_len(p)], k)),
        name_values("Sigma", array(values[, -seq_len(p)], c(k, p, p)))
      ))
    },
    fit = function(data, ...) gibbs_mixture(data, k, prior, ...),
    log_lik = function(draws, data) {
      apply(draws, 1, function(draw) {
        terms <- sapply(components(draw), function(x) {
          x$weight * exp(log_density(data, x$theta, x$Sigma))
        })
        sum(log(rowSums(terms)))
      })
    },
    # The heaviest component's variables, and each one's least over components.
    quantities = function(draws) {
      used <- which(c(k > 1, rep(TRUE, p), rep(!is_fixed(sigma), p^2)))
      found <- t(apply(draws, 1, function(draw) {
        values <- matrix(draw, k)
        heaviest <- values[which.max(values[, 1]), used]
        c(heaviest, apply(values[, used, drop = FALSE], 2, min))
      }))
      names <- sub("\\[1", "[j", colnames(draws)[(used - 1) * k + 1])
      colnames(found) <- c(paste("heaviest", names), paste("least", names))
      found
    }
  )
}

independent <- prior_mvnormal(centre, diag(c(4, 400, 0.04)))
conjugate <- prior_conjugate(centre, 0.5)
wishart <- prior_inv_wishart(6, 4 * shape)
plane <- shape[1:2, 1:2]
plane_wishart <- prior_inv_wishart(6, 4 * plane)
plane_conjugate <- prior_conjugate(centre[1:2], 0.3)

list(
  "mvnormal, semi-conjugate" = mvnormal_case(independent, wishart),
  "mvnormal, conjugate" = mvnormal_case(conjugate, wishart),
  "mvnormal, one normal prior" = mvnormal_case(prior_normal(3, 2), wishart),
  "mvnormal, known theta" = mvnormal_case(prior_fixed(centre), wishart),
  "mvnormal, known Sigma" = mvnormal_case(independent, prior_fixed(shape)),
  "mvnormal, more columns than rows" = mvnormal_case(conjugate, wishart, n = 2),
  "mvnormal, one column" =
    mvnormal_case(prior_normal(3, 2), prior_inv_chisq(4, 9), p = 1),
  "mvnormal, missing cells, semi-conjugate" =
    mvnormal_case(independent, wishart, n = 15, hide = hide_patterns),
  "mvnormal, missing cells, conjugate" =
    mvnormal_case(conjugate, wishart, n = 15, hide = hide_patterns),
  "mvnormal, missing cells, known Sigma" =
    mvnormal_case(conjugate, prior_fixed(shape), n = 15, hide = hide_patterns),
  "mvnormal, missing by an observed column" =
    mvnormal_case(independent, wishart, n = 14, hide = hide_by_first_column),
  "mixture, conjugate" = mixture_case(plane_conjugate, plane_wishart),
  "mixture, semi-conjugate" =
    mixture_case(prior_mvnormal(centre[1:2], 3 * plane), plane_wishart),
  "mixture, known Sigma" = mixture_case(plane_conjugate, prior_fixed(plane)),
  "mixture, one component" =
    mixture_case(plane_conjugate, plane_wishart, k = 1),
  "mixture, one column, three sparse components" = mixture_case(
    prior_normal(3, 4), prior_inv_gamma(3, 6), k = 3, p = 1, alpha = 0.5
  )
)
