data {
  int n;
  vector[n] y;
  vector[n] se;
}
parameters {
  real mu;
  real<lower=0> tau;
  vector[n] z;
}
model {
  y ~ normal(mu + tau * z, se);
  z ~ std_normal();
  mu ~ normal(0, 5);
  tau ~ cauchy(0, 5);
}
