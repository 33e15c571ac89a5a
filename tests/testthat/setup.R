# A fit with no seed of its own would now and then warn of its convergence.
set.seed(1)
