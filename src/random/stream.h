/* A chain's own source of random bits: xoshiro256++ (Blackman and Vigna). */
#ifndef ERGODIC_RANDOM_STREAM_H
#define ERGODIC_RANDOM_STREAM_H

#include <stdint.h>

typedef struct {
  uint64_t word[4];
} stream;

enum { STREAM_BYTES = 32 };

stream stream_from_seed(uint64_t seed);

/* Skips 2^128 outputs, so that successive streams never overlap. */
void stream_jump(stream *rng);

/* The saved form is little-endian on every machine. */
void stream_save(const stream *rng, uint8_t *bytes);
stream stream_load(const uint8_t *bytes);

static inline uint64_t rotate_left(uint64_t x, unsigned bits) {
  return (x << bits) | (x >> (64 - bits));
}

static inline uint64_t stream_next(stream *rng) {
  uint64_t *const s = rng->word;
  const uint64_t output = rotate_left(s[0] + s[3], 23) + s[0];
  const uint64_t shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = rotate_left(s[3], 45);
  return output;
}

#endif
