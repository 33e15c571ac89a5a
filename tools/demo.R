# The two-school analysis of Hoff (2009), section 8.1, under the book's priors.
library(ergodic)

fit <- gibbs_compare(
  score ~ school, data = math_scores, draws = 250000, seed = 1,
  prior = list(
    mu = prior_normal(50, 25), delta = prior_normal(0, 25),
    sigma2 = prior_inv_chisq(1, 100)
  )
)
print(fit)

difference <- summary(fit, "difference")
set.seed(1)
cat(sep = "", sprintf(
  "\nDifference in mean score: %.2f, with 95%% interval (%.1f, %.1f)\n",
  difference$mean, difference$q2.5, difference$q97.5
), sprintf(
  "Pr(difference > 0) = %.3f\n", probability(fit, difference > 0)
), sprintf(
  "Pr(a new score from school1 beats one from school2) = %.2f\n",
  probability(fit, y_new["school1"] > y_new["school2"])
))

dir.create("out", showWarnings = FALSE)
ggplot2::ggsave("out/demo.png", plot(fit), width = 7, height = 4, dpi = 120)
cat("The plot is in out/demo.png\n")
