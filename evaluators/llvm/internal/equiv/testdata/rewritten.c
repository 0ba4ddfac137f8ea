// Passes rewrite each of these functions in a way that a careless check would take for a difference.
typedef __SIZE_TYPE__ size_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef struct file FILE;
int printf(const char *, ...), fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...);
int strcmp(const char *, const char *), memcmp(const void *, const void *, size_t);
size_t strlen(const char *);
char *strcpy(char *, const char *), *strchr(const char *, int);
void *malloc(size_t), *memset(void *, int, size_t), free(void *);
double pow(double, double), floor(double);
int setjmp(void *);
void use(void *), note(long long, int), tick(void);
int ask(int *);
__attribute__((const)) int lookup(int);

void prints(FILE *f, const char *s, int c) {
    printf("hello\n");
    printf("%s\n", s);
    printf("%c", c);
    printf("");
    fprintf(f, "text");
    fprintf(f, "%s", s);
    printf("%d of %s", c, "them");
}

int formats(char *out, const char *s) { return sprintf(out, "abc") + strlen(strcpy(out + 8, "de")) + !strchr("xyz", *s); }

int compares(const char *s) { return strcmp(s, "") + (strcmp(s, "quit") == 0) + (memcmp(s, "ab", 2) == 0); }

int drops_its_block(int x) {
    int *p = malloc(sizeof *p);
    if (!p)
        return -1;
    *p = x;
    x = *p + 1;
    free(p);
    return x;
}

char *clears(size_t n) {
    char *p = malloc(n);
    return p ? memset(p, 0, n) : p;
}

struct node { struct node *next; int value; };

void frees(struct node *n) {
    n->value = 7;
    free(n);
}

int walks(struct node *n, int sum) { return n ? walks(n->next, sum + n->value) : sum; }

int overflows(int x) { return x + 1 > x; }

int reads_what_it_may_not_have_set(int x) {
    int y;
    if (x > 3)
        y = 5;
    return y;
}

struct bits { unsigned a : 3, b : 9; char gap; long c; };

void sets_bits(int x) {
    struct bits s;
    s.b = x;
    s.c = 2;
    use(&s);
}

int puns(int *i, float *f) {
    *i = 1;
    *f = 2;
    return *i + (i == (int *)f);
}

int restricts(int *restrict a, int *restrict b) {
    *a = 1;
    *b = 2;
    tick();
    *a += a == b;
    return *a;
}

unsigned hashes_an_address(int is_wanted) {
    char a[3], b[40];
    if (!is_wanted)
        return 0;
    use(a);
    use(b);
    return (uintptr_t)a % 7 + ((uintptr_t)a < (uintptr_t)b);
}

int repeats_a_pure_call(int x) { return lookup(x) + lookup(x) + 0 * lookup(x + 1); }

struct big { long long words[6]; };
struct big make(void);
void take(struct big);

void passes_structs(struct big *out, long long wide, short narrow) {
    struct big b = make();
    take(b);
    *out = make();
    note(wide * wide / (narrow | 1), narrow);
}

double computes(double x, float y) { return pow(x, 2) + (float)floor(y) + x * y + 1.5; }

void copies(char *to, const char *from, int n) {
    for (int i = 0; i < n; i++)
        to[i] = 0;
    for (int i = 0; i < 4; i++)
        to[n + i] = from[i];
}

const char *names(int x) {
    switch (x) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "zero";
    }
    return 0;
}

int jumps(unsigned char *code) {
    static void *const labels[] = {&&add, &&stop};
    int sum = 0;
add:
    sum += *code++;
    goto *labels[*code & 1];
stop:
    return sum;
}

int returns_twice(void *place) {
    volatile int n = 0;
    if (setjmp(place))
        return n;
    n = 4;
    return ask(0);
}

int sums(int n, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, n);
    int sum = 0;
    while (n-- > 0)
        sum ^= __builtin_va_arg(list, int);
    __builtin_va_end(list);
    return sum;
}

void never_ends(void) {
    volatile unsigned *port = (unsigned *)0x40001000;
    for (;;) {
        while (!(port[0] & 8))
            __asm__ volatile("nop");
        port[1] = port[2] + 1;
    }
}

int synchronises(int *lock, int *data) {
    *data = 1;
    __atomic_store_n(lock, 1, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return __atomic_load_n(lock, __ATOMIC_ACQUIRE);
}

extern unsigned bss_start[], bss_end[];

void starts(void) {
    for (unsigned *p = bss_start; p != bss_end; p++)
        *p = 0;
    tick();
}

// These change their signatures, or go, under passes on the whole module.
static int calls, table[8] = {1, 2, 3}, is_ready;

__attribute__((noinline)) static int scale(const int *x, int factor, int unused) { return *x * factor + calls++; }

int scales(int x) {
    if (is_ready)
        table[x & 7]++;
    is_ready = 1;
    return scale(&x, 3, x) + scale(&table[x & 7], 3, 0);
}

// The object has its variables at other addresses than the IR has.
struct slot { char bytes[96]; } slots[2];
char index_of(struct slot *s) { return s - slots; }
int is_before(struct slot *s) { return s < slots + 1; }
