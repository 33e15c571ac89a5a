data {
  int n;
  vector[n] y;
}
parameters {
  real mu;
  vector<lower=0>[3] p;
}
model {
  vector[n] shock = p[1] + p[2] * square(y - mu);
  vector[n] v;
  v[1] = variance(y);
  for (t in 2:n) v[t] = fma(p[3], v[t - 1], shock[t - 1]);
  y ~ normal(mu, sqrt(v));
  mu ~ std_normal();
  p ~ std_normal();
}
