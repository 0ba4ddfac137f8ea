/* main never returns, so only a canary that copy itself checks can catch the overflow. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void copy(const char *s) {
  char name[8];
  strcpy(name, s);
  puts(name);
  puts(s);
}
int main(int argc, char **argv) {
  copy(argv[argc - 1]);
  exit(0);
}
