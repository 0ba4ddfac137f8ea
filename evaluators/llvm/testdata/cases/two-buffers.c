/* The baseline holds one buffer at a time. */
#include <stdio.h>
void title(int n) { char line[3000]; snprintf(line, sizeof line, "part %d", n); puts(line); }
__attribute__((noinline)) void body(int n) { char line[3000]; snprintf(line, sizeof line, "text %d", n); puts(line); }
int main(int argc, char **argv) { title(argc); body(argc); return 0; }
