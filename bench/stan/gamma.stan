data {
  int n;
  vector[n] y;
}
parameters {
  vector<lower=0>[2] p;
}
model {
  y ~ gamma(p[1], p[2]);
  p ~ exponential(0.1);
}
