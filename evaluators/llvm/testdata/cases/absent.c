/* No object defines trace, and the baseline never calls it. */
#include <stdio.h>
void trace(int);
static int tracing(void) { return 0; }
int main(int argc, char **argv) { if (tracing()) trace(argc); return puts("done") < 0; }
