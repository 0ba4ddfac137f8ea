// The pass unify-loop-exits ignores the exits of a switch, and so miscompiles count_words.
int next(void);
void emit(int);

int count_words(int limit) {
    int words = 0;
    for (int i = 0; i < limit; i++) {
        switch (next()) {
        case ' ':
            words++;
            break;
        case '!':
            emit(words);
            return -1;
        case '?':
            emit(i);
            emit(words + 4);
            return -2;
        }
    }
    return words;
}

int twice(int x) { return x + x; }
