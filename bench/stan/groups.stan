data {
  int n;
  int k;
  vector[n] y;
  array[n] int group;
}
parameters {
  real mu;
  real<lower=0> tau;
  real<lower=0> sigma;
  vector[k] theta;
}
model {
  y ~ normal(theta[group], sigma);
  theta ~ normal(mu, tau);
  mu ~ normal(0, 10);
  tau ~ normal(0, 10);
  sigma ~ normal(0, 10);
}
