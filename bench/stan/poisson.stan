data {
  int n;
  int k;
  vector[n] x;
  array[n] int y;
  array[n] int group;
}
transformed data {
  matrix[n, 1] design = rep_matrix(x, 1);
}
parameters {
  real a;
  vector[1] b;
  real<lower=0> tau;
  vector[k] z;
}
model {
  y ~ poisson_log_glm(design, (a + tau * z)[group], b);
  z ~ std_normal();
  a ~ normal(0, 2);
  b ~ normal(0, 2);
  tau ~ normal(0, 2);
}
