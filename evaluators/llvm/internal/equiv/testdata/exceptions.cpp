struct Guard { ~Guard(); };
struct Small {};
struct Large { int code; };
int work(int);

static int guarded(int x) {
    Guard g;
    if (x == 40)
        throw Large{x};
    return work(x);
}

int catches(int x) {
    try {
        return guarded(x);
    } catch (Small &) {
        return -1;
    } catch (Large &large) {
        return large.code;
    }
}

static int start = work(1);

int initialised() { return start; }
