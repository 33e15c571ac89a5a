#include "random/stream.h"

#include <stddef.h>

/* SplitMix64 spreads a small seed over the whole state. */
stream stream_from_seed(uint64_t seed) {
  stream rng;
  for (size_t i = 0; i < 4; i++) {
    seed += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t z = seed;
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    rng.word[i] = z ^ (z >> 31);
  }
  return rng;
}

void stream_jump(stream *rng) {
  static const uint64_t polynomial[4] = {
      UINT64_C(0x180ec6d33cfd0aba), UINT64_C(0xd5a61266f0c9392c),
      UINT64_C(0xa9582618e03fc9aa), UINT64_C(0x39abdc4529b1661c)};
  stream sum = {{0}};
  for (size_t bit = 0; bit < 256; bit++) {
    if ((polynomial[bit / 64] >> (bit % 64)) & 1) {
      for (size_t i = 0; i < 4; i++)
        sum.word[i] ^= rng->word[i];
    }
    stream_next(rng);
  }
  *rng = sum;
}

void stream_save(const stream *rng, uint8_t *bytes) {
  for (size_t i = 0; i < STREAM_BYTES; i++)
    bytes[i] = (uint8_t)(rng->word[i / 8] >> (8 * (i % 8)));
}

stream stream_load(const uint8_t *bytes) {
  stream rng = {{0}};
  for (size_t i = 0; i < STREAM_BYTES; i++)
    rng.word[i / 8] |= (uint64_t)bytes[i] << (8 * (i % 8));
  return rng;
}
