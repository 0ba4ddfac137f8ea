/* Compares the calls on its input, and some random ones, with plain loops. Arrays are just as long as a call needs.
   With an argument, the kernels get no memory. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mm.h"

static int has_no_memory;
void *kernel_malloc(size_t bytes) { return has_no_memory ? 0 : malloc(bytes); }

typedef struct {
  int transa, transb, m, n, k, lda, ldb, ldc;
  double alpha, beta;
  int count, bias, relu, aligned, has_extras;
  char constant;
} call;

static REAL *matrix(long length, unsigned *seed) {
  REAL *x = malloc(length * sizeof(REAL));
  for (long i = 0; i < length; i++) x[i] = rand_r(seed) % 2001 / 1000.0 - 1;
  return x;
}

static long span(long lines, long length, long ld) { return lines && length ? (lines - 1) * ld + length : 0; }

static void compare(call x, int layout, unsigned *seed) {
  const long sa = x.transa ? span(x.k, x.m, x.lda) : span(x.m, x.k, x.lda);
  const long sb = x.transb ? span(x.n, x.k, x.ldb) : span(x.k, x.n, x.ldb), sc = span(x.m, x.n, x.ldc);
  mm_extras more = {x.constant == 'A' ? 0 : sa, x.constant == 'B' ? 0 : sb, x.m * x.ldc, 0, x.relu, 0};
  const long all = sc + (x.count - 1) * more.stride_c;
  REAL *a = matrix(sa + (x.count - 1) * more.stride_a, seed), *b = matrix(sb + (x.count - 1) * more.stride_b, seed);
  REAL *c = matrix(all, seed), *want = matrix(all, seed), *bias = matrix(x.n, seed);
  more.bias = x.bias ? bias : 0;
  memcpy(want, c, all * sizeof(REAL));
  for (long item = 0; item < x.count; item++)
    for (long i = 0; i < x.m; i++)
      for (long j = 0; j < x.n; j++) {
        const long at = item * more.stride_c + i * x.ldc + j;
        double sum = 0;
        for (long p = 0; p < x.k; p++)
          sum += (double)a[item * more.stride_a + (x.transa ? p * x.lda + i : i * x.lda + p)] *
                 b[item * more.stride_b + (x.transb ? j * x.ldb + p : p * x.ldb + j)];
        sum = x.alpha * sum + x.beta * c[at] + (x.bias ? bias[j] : 0);
        want[at] = x.relu && sum < 0 ? 0 : sum;
        if (x.beta == 0) c[at] = NAN;
      }
  if (x.alpha == 0 && sa) a[0] = NAN;

  const int ta = x.transa ? 112 + rand_r(seed) % 2 : 111, tb = x.transb ? 112 : 111;
  if (layout == 101 && x.has_extras) {
    if (rand_r(seed) % 4) more.packed = mm_pack(101, ta, tb, x.m, x.n, x.k, a, x.lda, b, x.ldb, x.ldc);
    mm_batch(x.count, &more, 101, ta, tb, x.m, x.n, x.k, x.alpha, a, x.lda, b, x.ldb, x.beta, c, x.ldc);
  } else if (x.has_extras) {
    more = (mm_extras){more.stride_b, more.stride_a, more.stride_c, more.bias, more.relu, 0};
    more.packed = mm_pack(102, tb, ta, x.n, x.m, x.k, b, x.ldb, a, x.lda, x.ldc);
    mm_batch(x.count, &more, 102, tb, ta, x.n, x.m, x.k, x.alpha, b, x.ldb, a, x.lda, x.beta, c, x.ldc);
  } else if (layout == 101) {
    mm(101, ta, tb, x.m, x.n, x.k, x.alpha, a, x.lda, b, x.ldb, x.beta, c, x.ldc);
  } else {
    mm(102, tb, ta, x.n, x.m, x.k, x.alpha, b, x.ldb, a, x.lda, x.beta, c, x.ldc);
  }
  const double tolerance = (sizeof(REAL) == 4 ? 1e-6 : 1e-14) * (x.k + 4);
  for (long i = 0; i < all; i++)
    if (!(fabs(c[i] - want[i]) <= tolerance)) {
      printf("%dx%dx%d, trans %d%d, alpha %g, beta %g: element %ld is %g, not %g\n", x.m, x.n, x.k, x.transa, x.transb, x.alpha,
          x.beta, i, c[i], want[i]);
      break;
    }
  free(a), free(b), free(c), free(want), free(bias), free((void *)more.packed);
}

static int draw_size(unsigned *seed) {
  static const int limits[] = {2, 4, 9, 20, 40, 140};
  const int limit = limits[rand_r(seed) % 6];
  return rand_r(seed) % limit + (rand_r(seed) % 8 > 0);
}

static void *compare_random_calls(void *first_seed) {
  static const double factors[] = {0, 1, 1, -1.5, 0.25};
  unsigned seed = (size_t)first_seed;
  for (int i = 0; i < RANDOM_CALLS; i++) {
    call x = {rand_r(&seed) % 2, rand_r(&seed) % 2, draw_size(&seed), draw_size(&seed), draw_size(&seed)};
    if (i % 50 == 0) x.k += 1100;
    x.lda = (x.transa ? x.m : x.k) + rand_r(&seed) % 2 * 3;
    x.ldb = (x.transb ? x.k : x.n) + rand_r(&seed) % 2 * 5;
    x.ldc = x.n + rand_r(&seed) % 2;
    x.lda += !x.lda, x.ldb += !x.ldb, x.ldc += !x.ldc;
    x.alpha = factors[rand_r(&seed) % 5], x.beta = factors[rand_r(&seed) % 5];
    x.has_extras = x.bias = x.relu = i % 10 == 1;
    x.count = 1 + x.has_extras;
    compare(x, 101 + i % 4 / 2, &seed);
  }
  return 0;
}

int main(int argc, char **argv) {
  has_no_memory = argc > 1;
  unsigned seed = 1;
  call x;
  while (scanf("%d %d %d %d %d %d %d %d %lf %lf %d %d %d %d %d %c", &x.transa, &x.transb, &x.m, &x.n, &x.k, &x.lda, &x.ldb, &x.ldc,
             &x.alpha, &x.beta, &x.count, &x.bias, &x.relu, &x.aligned, &x.has_extras, &x.constant) == 16)
    compare(x, 101 + rand_r(&seed) % 2, &seed);
  pthread_t other;
  pthread_create(&other, 0, compare_random_calls, (void *)2);
  compare_random_calls((void *)3);
  pthread_join(other, 0);
  puts("done");
}
