#' Math scores in two schools
#'
#' Scores of tenth-graders from two public high schools in the United States, on
#' a test that was standardised to a national mean of 50 and sd of 10.
#'
#' @format A data frame of 59 rows:
#' * `school`, a factor with the levels `school1` (31 rows) and `school2` (28);
#' * `score`, a number.
#' @source The Education Longitudinal Study of 2002 (US National Center for
#'   Education Statistics), as selected by P. D. Hoff, *A First Course in
#'   Bayesian Statistical Methods* (Springer, 2009), section 8.1.
#' @examples
#' boxplot(score ~ school, data = math_scores)
#' @name math_scores
#' @docType data
#' @keywords datasets
NULL

#' Wing lengths of nine midges
#'
#' @format A numeric vector of nine lengths, in millimetres.
#' @source Grogan and Wirth (1981), by way of P. D. Hoff, *A First Course in
#'   Bayesian Statistical Methods* (Springer, 2009), chapters 5 and 6.
#' @examples
#' gibbs_normal(midge)
#' @name midge
#' @docType data
#' @keywords datasets
NULL
