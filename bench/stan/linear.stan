data {
  int n;
  int k;
  matrix[n, k] x;
  vector[n] y;
}
parameters {
  vector[k] b;
  real<lower=0> sigma;
}
model {
  y ~ normal_id_glm(x, 0, b, sigma);
  b ~ normal(0, 10);
  sigma ~ normal(0, 10);
}
