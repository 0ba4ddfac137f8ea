/* Each handler tells whether it is the current one, by its own address. */
typedef int handler(int);
extern handler *current;
void note(int v);
#define BODY(self) { for (int i = 0; i < n; i++) note(i * n + 5); note(n ^ 21); note(n * 43); return current == self; }
int idle(int n) BODY(idle)
int busy(int n) BODY(busy)
