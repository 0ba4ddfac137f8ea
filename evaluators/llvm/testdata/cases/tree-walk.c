/* A million siblings fit the stack only while the call for the next one is a loop. */
#include <stdio.h>
#include <stdlib.h>
struct node { struct node *child, *next; long weight; };
__attribute__((noinline)) long total(const struct node *n) {
  if (!n) return 0;
  return n->weight + total(n->child) + total(n->next);
}
int main(void) {
  struct node *first = 0;
  for (int i = 0; i < 1000000; i++) { struct node *n = calloc(1, sizeof *n); n->next = first; n->weight = 1; first = n; }
  printf("%ld\n", total(first));
}
