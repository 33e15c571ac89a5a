template:
  bootstrap: 5

reference:
  - title: Normal models
    desc: Gibbs samplers for one sample, two groups, many groups and many outcomes.
    contents:
      - gibbs_normal
      - gibbs_compare
      - gibbs_hierarchical
      - gibbs_mvnormal
      - imputations
      - sample_stats

  - title: Mixtures
    contents:
      - gibbs_mixture
      - em_mixture
      - vb_mixture
      - ergodic_mixture

  - title: Priors
    contents:
      - priors
      - multivariate_priors
      - plot.ergodic_prior

  - title: Your own model
    desc: From a log density or full conditionals, written as R functions.
    contents:
      - metropolis
      - proposals
      - nuts
      - gibbs
      - step_metropolis
      - inverse_cdf
      - compile_density

  - title: Running chains
    contents:
      - run_controls
      - extend
      - update.ergodic_fit
      - acceptance_rate

  - title: Reading a fit
    contents:
      - ergodic_fit
      - print.ergodic_fit
      - summary.ergodic_fit
      - confint.ergodic_fit
      - plot.ergodic_fit
      - fit_methods

  - title: Asking questions of a fit
    contents:
      - probability
      - transform.ergodic_fit
      - predict.ergodic_fit
      - simulate.ergodic_fit
      - savage_dickey
      - loo.ergodic_fit

  - title: Draws for other tools
    contents:
      - draws
      - conversions

  - title: Data
    contents:
      - math_scores
      - midge

articles:
  - title: A course in MCMC
    navbar: ~
    contents:
      - ergodic
      - random-variates
      - metropolis
      - normal-model

  - title: Analyses and guides
    navbar: Analyses and guides
    contents:
      - -c(ergodic, `random-variates`, metropolis, `normal-model`)
