/* The size of the buffer is known only once fill has been inlined. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static void fill(char *to, size_t n) { memset(to, 'x', n); }
int main(int argc, char **argv) {
  char *line = calloc(1, 4 * (size_t)argc);
  fill(line, strlen(argv[2]));
  return puts(line) < 0;
}
