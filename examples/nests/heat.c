/* Heat spreads through a plate whose edges keep their temperature. */
#include <stdio.h>
#include <stdlib.h>

static void diffuse(int n, int steps, double rate, double now[n][n], double next[n][n]) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        double around = now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1];
        next[i][j] = now[i][j] + rate * (around - 4 * now[i][j]);
      }
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        now[i][j] = next[i][j];
  }
#pragma endscop
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1500;
  double (*now)[n] = calloc(n, sizeof *now), (*next)[n] = calloc(n, sizeof *next);
  if (n < 8 || !now || !next) return 1;
  for (int j = 0; j < n; j++) now[0][j] = 100;
  diffuse(n, 200, 0.2, now, next);
  printf("%.6f\n", now[5][n / 2]);
}
