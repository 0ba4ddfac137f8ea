/* Transposes a matrix in tiles of ROWS by COLUMNS, fetching AHEAD rows early.
   It prints its time, and fails if the result is wrong. */
#include <stdio.h>
#include <time.h>

enum { N = 2048 };
static double from[N + AHEAD][N], to[N][N];

static void transpose(void) {
  for (int top = 0; top < N; top += ROWS)
    for (int left = 0; left < N; left += COLUMNS)
      for (int i = top; i < top + ROWS; i++) {
        if (AHEAD > 0) __builtin_prefetch(&from[i + AHEAD][left]);
        for (int j = left; j < left + COLUMNS; j++) to[j][i] = from[i][j];
      }
}

static double now_ms(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

int main(void) {
  /* Both matrices are touched first, so that no page fault is timed. */
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) from[i][j] = i * N + j, to[i][j] = -1;

  double start = now_ms();
  transpose();
  double took = now_ms() - start;

  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      if (to[i][j] != j * N + i) {
        fprintf(stderr, "wrong value at %d, %d\n", i, j);
        return 1;
      }
  printf("{\"ms\": %.3f}\n", took);
}
