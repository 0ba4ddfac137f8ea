/* race SHAPE...: times attune_dgemm beside five peers, in turns, and prints a line of JSON for each shape, with the median
   GFLOP/s of each and of the core's peak. A shape is as in 8x8x8 or 8x8x8-NT. All must give one result. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <immintrin.h>
#include <libxsmm.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef void cblas(int, int, int, int, int, int, double, const double *, int, const double *, int, double, double *, int);
typedef void fortran(const char *, const char *, int *, int *, int *, double *, double *, int *, double *, int *, double *, double *, int *);
cblas attune_dgemm;

enum { ATTUNE, MKL, OPENBLAS, BLIS, JIT, XSMM, PEAK, RACERS };
static const char *const names[] = {"attune", "mkl", "openblas", "blis", "jit", "xsmm", "peak"};

/* The libraries get their Fortran function, which has less to do than the CBLAS one. */
static fortran *libraries[RACERS];
static void *jitter;
static void (*jit)(void *, double *, double *, double *);
static libxsmm_dmmfunction xsmm;
static int m, n, k, lda, ldb;
static char trans[3];
static double *A, *B, *C, one = 1;

static void *symbol(const char *library, const char *name) {
  void *handle = dlopen(library, RTLD_NOW | RTLD_DEEPBIND), *found = handle ? dlsym(handle, name) : NULL;
  if (!found) {
    fprintf(stderr, "%s; docs/benchmarks.md lists the peers to install\n", dlerror());
    exit(1);
  }
  return found;
}

/* Does so many operations on registers alone. */
static void multiply_registers(double operations) {
#ifdef __AVX512F__
  __m512d sums[12] = {{0}}, factor = {0};
#else
  __m256d sums[12] = {{0}}, factor = {0};
#endif
  for (long i = operations / (2 * sizeof sums / sizeof(double)); i > 0; i--)
#pragma GCC unroll 12
    for (int j = 0; j < 12; j++) __asm__ volatile("vfmadd231pd %1, %1, %0" : "+v"(sums[j]) : "v"(factor));
}

/* The peers go by columns, and so have A and B swapped. */
static double run(int racer, long calls) {
  struct timespec from, to;
  const int transa = 111 + (trans[0] == 'T'), transb = 111 + (trans[1] == 'T');
  clock_gettime(CLOCK_MONOTONIC, &from);
  if (racer == PEAK) multiply_registers(2.0 * m * n * k * calls);
  else if (racer == ATTUNE) while (calls--) attune_dgemm(101, transa, transb, m, n, k, 1, A, lda, B, ldb, 1, C, n);
  else if (racer == JIT) while (calls--) jit(jitter, A, B, C);
  else if (racer == XSMM) while (calls--) xsmm(B, A, C);
  else while (calls--) libraries[racer](trans + 1, trans, &n, &m, &k, &one, B, &ldb, A, &lda, &one, C, &n);
  clock_gettime(CLOCK_MONOTONIC, &to);
  return to.tv_sec - from.tv_sec + (to.tv_nsec - from.tv_nsec) * 1e-9;
}

static double *matrix(long length) {
  double *x = aligned_alloc(64, (length + 7) / 8 * 64);
  for (long i = 0; i < length; i++) x[i] = rand() % 5 - 2;
  return x;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

/* Neither generator of code is made for large shapes, where each is far behind. */
static void generate_kernels(void) {
  int (*create)(void **, int, int, int, int, int, int, double, int, int, double, int) = symbol("libmkl_rt.so", "mkl_cblas_jit_create_dgemm");
  void *(*find)(void *) = symbol("libmkl_rt.so", "mkl_jit_get_dgemm_ptr");
  const int flags = LIBXSMM_GEMM_FLAGS(trans[1], trans[0]), prefetch = LIBXSMM_PREFETCH_NONE, is_large = 2.0 * m * n * k > 1e9;
  const int failed = 2;
  jit = NULL;
  if (!is_large && create(&jitter, 101, 111 + (trans[0] == 'T'), 111 + (trans[1] == 'T'), m, n, k, 1, lda, ldb, 1, n) != failed) jit = find(jitter);
  xsmm = is_large ? NULL : libxsmm_dmmdispatch(n, m, k, &ldb, &lda, &n, &one, &one, &flags, &prefetch);
}

static int takes_part(int racer) { return racer == JIT ? jit != NULL : racer != XSMM || xsmm; }

static void compare_results(void) {
  double *first = matrix((long)m * n);
  for (int racer = 0; racer < PEAK; racer++) {
    if (!takes_part(racer)) continue;
    memset(C, 0, sizeof *C * m * n);
    run(racer, 1);
    if (racer == ATTUNE) memcpy(first, C, sizeof *C * m * n);
    for (long i = 0; i < (long)m * n; i++)
      if (first[i] != C[i]) fprintf(stderr, "%s has another result\n", names[racer]), exit(1);
  }
  free(first);
}

static void race(void) {
  enum { MOST_ROUNDS = 31 };
  const double work = 2.0 * m * n * k;
  const int rounds = work > 5e10 ? 3 : work > 1e9 ? 7 : MOST_ROUNDS;
  const long calls = ceil(2e8 / (work + 5000));
  double speeds[RACERS][MOST_ROUNDS] = {{0}};
  for (int round = 0; round < rounds; round++)
    for (int turn = 0; turn < RACERS; turn++) {
      const int racer = (round + turn) % RACERS;
      /* The threads of the last library spin for a while. */
      if (getenv("RACE_PAUSES")) nanosleep(&(struct timespec){0, 2e8}, NULL);
      if (takes_part(racer)) speeds[racer][round] = work * calls / run(racer, calls) / 1e9;
    }
  for (int racer = 0; racer < RACERS; racer++) {
    qsort(speeds[racer], rounds, sizeof(double), ascending);
    printf("%s\"%s\": %.2f", racer ? ", " : "{", names[racer], speeds[racer][rounds / 2]);
  }
  puts("}");
}

int main(int argc, char **argv) {
  libraries[MKL] = symbol("libmkl_rt.so", "dgemm_");
  libraries[OPENBLAS] = symbol("libopenblas.so.0", "dgemm_");
  libraries[BLIS] = symbol("libblis.so.4", "dgemm_");
  for (int i = 1; i < argc; i++) {
    strcpy(trans, "NN");
    if (sscanf(argv[i], "%dx%dx%d-%2s", &m, &n, &k, trans) < 3) return 2;
    lda = trans[0] == 'T' ? m : k;
    ldb = trans[1] == 'T' ? k : n;
    A = matrix((long)m * k), B = matrix((long)k * n), C = matrix((long)m * n);
    generate_kernels();
    compare_results();
    race();
    free(A), free(B), free(C);
  }
}
