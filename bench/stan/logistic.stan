data {
  int n;
  int k;
  matrix[n, k] x;
  array[n] int y;
}
parameters {
  vector[k] b;
}
model {
  y ~ bernoulli_logit_glm(x, 0, b);
  b ~ normal(0, 5);
}
