void matvec(const real A[M][N], const real x[N], real y[M]) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      y[i] += A[i][j] * x[j];
}
