#include "models/conjugate.h"

mean_prior input_mean_prior(inputs *in, const char *name) {
  const double *code = input_reals(in, name, 3);
  return (mean_prior){code[0], code[1], code[2], isinf(code[1]) != 0};
}

variance_prior input_variance_prior(inputs *in, const char *name,
                                    double count) {
  const double *code = input_reals(in, name, 3);
  input_require(code[0] >= 0 && code[0] <= VARIANCE_KNOWN, name);
  const double shape = code[1];
  return (variance_prior){(variance_kind)code[0], shape, code[2],
                          gamma_prepare(shape + count / 2),
                          gamma_prepare(shape + 0.5)};
}

const sample *input_samples(inputs *in, size_t count) {
  const double *n = input_reals(in, "n", count);
  const double *mean = input_reals(in, "mean", count);
  const double *squares = input_reals(in, "squares", count);
  sample *samples = run_alloc(count, sizeof *samples);
  for (size_t i = 0; i < count; i++)
    samples[i] = (sample){n[i], mean[i], squares[i]};
  return samples;
}
