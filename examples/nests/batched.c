#include <stddef.h>

/* Multiplies each of count matrices in a by its partner in b. */
void batched(size_t count, size_t m, size_t n, size_t k, const float *a, const float *b, float *c) {
  for (size_t pair = 0; pair < count; pair++) {
    const float *left = a + pair * m * k, *right = b + pair * k * n;
    for (size_t i = 0; i < m; i++)
      for (size_t j = 0; j < n; j++) {
        c[(pair * m + i) * n + j] = 0;
        for (size_t p = 0; p < k; p++) c[(pair * m + i) * n + j] += left[i * k + p] * right[p * n + j];
      }
  }
}
