library(testthat)
library(ergodic)

test_check("ergodic")
