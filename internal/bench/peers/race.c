/* race M N K: times matmul beside OpenBLAS and BLIS, in turns, and prints the
   median GFLOP/s of each as JSON. All three must give one result. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void matmul(const double *A, const double *B, double *C);

typedef void gemm(const char *, const char *, int *, int *, int *, double *, double *, int *, double *, int *, double *, double *, int *);

enum { RACERS = 3, ROUNDS = 15 };
static gemm *libraries[RACERS];
static int m, n, k;
static double *A, *B, *C;

static void *symbol(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_DEEPBIND), *found = handle ? dlsym(handle, name) : NULL;
  if (!found) {
    fprintf(stderr, "%s; install libopenblas-dev and libblis-dev\n", dlerror());
    exit(1);
  }
  return found;
}

static double run(int racer, long calls) {
  struct timespec from, to;
  double one = 1;
  clock_gettime(CLOCK_MONOTONIC, &from);
  while (calls--)
    if (racer) libraries[racer]("N", "N", &n, &m, &k, &one, B, &n, A, &k, &one, C, &n); /* by columns */
    else matmul(A, B, C);
  clock_gettime(CLOCK_MONOTONIC, &to);
  return to.tv_sec - from.tv_sec + (to.tv_nsec - from.tv_nsec) * 1e-9;
}

static double *matrix(long length) {
  double *x = aligned_alloc(64, (length + 7) / 8 * 64);
  for (long i = 0; i < length; i++) x[i] = rand() % 5 - 2;
  return x;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  m = atoi(argv[1]), n = atoi(argv[2]), k = atoi(argv[3]);
  libraries[1] = symbol("libopenblas.so.0", "dgemm_");
  libraries[2] = symbol("libblis.so.4", "dgemm_");
  A = matrix((long)m * k), B = matrix((long)k * n), C = matrix((long)m * n);
  double *first = matrix((long)m * n), speeds[RACERS][ROUNDS], work = 2.0 * m * n * k;
  for (int racer = 0; racer < RACERS; racer++) {
    memset(C, 0, sizeof *C * m * n);
    run(racer, 1);
    if (!racer) memcpy(first, C, sizeof *C * m * n);
    for (long i = 0; i < (long)m * n; i++)
      if (first[i] != C[i]) return fputs("the results differ\n", stderr), 1;
  }
  long calls = ceil(5e8 / work);
  for (int round = 0; round < ROUNDS; round++)
    for (int turn = 0; turn < RACERS; turn++) {
      int racer = (round + turn) % RACERS;
      speeds[racer][round] = work * calls / run(racer, calls) / 1e9;
    }
  for (int racer = 0; racer < RACERS; racer++) qsort(speeds[racer], ROUNDS, sizeof(double), ascending);
  char *(*kernel)(void) = symbol("libopenblas.so.0", "openblas_get_corename");
  printf("{\"kernel\": \"%s\", \"attune\": %g, \"openblas\": %g, \"blis\": %g}\n", kernel(), speeds[0][ROUNDS / 2], speeds[1][ROUNDS / 2], speeds[2][ROUNDS / 2]);
}
