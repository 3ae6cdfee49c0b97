/* Eight functions that lean on different parts of a processor, for the gate's benchmark.
 *
 * `eight ROUNDS ALL ONE`: the work is spread over ROUNDS calls of each function. ALL is the work of
 * every function in percent, and ONE that of checksum() on top. At 100 it takes about 0.3 s. */
#include <stdio.h>
#include <stdlib.h>

#define STAGE __attribute__((noinline)) unsigned

enum { SMALL = 1 << 10, LARGE = 1 << 18 };

static unsigned small[SMALL], large[LARGE];

STAGE generate(long steps) {
    unsigned state = 1;
    for (long i = 0; i < steps; i++) small[i % SMALL] = state = state * 1664525u + 1013904223u;
    return state;
}

STAGE checksum(long steps) {
    unsigned sum = 0;
    for (long i = 0; i < steps; i++) sum = sum * 31 + small[i % SMALL];
    return sum;
}

STAGE scatter(long steps) {
    unsigned at = 1;
    for (long i = 0; i < steps; i++) large[(at = at * 69069u + 1) >> 14] += at;
    return at;
}

STAGE look_up(long steps) {
    unsigned at = 0;
    for (long i = 0; i < steps; i++) at = small[(at + i) % SMALL];
    return at;
}

STAGE divide(long steps) {
    unsigned rest = 7;
    for (long i = 0; i < steps; i++) rest = (rest + small[i % SMALL]) % (unsigned)(i | 3);
    return rest;
}

STAGE integrate(long steps) {
    double area = 0;
    for (long i = 0; i < steps; i++) area = area * 0.999 + 1.0 / (double)(i + 1);
    return (unsigned)area;
}

STAGE collatz(long steps) {
    unsigned long value = 27;
    for (long i = 0; i < steps; i++) value = value == 1 ? i + 2 : value % 2 ? 3 * value + 1 : value / 2;
    return (unsigned)value;
}

STAGE shuffle(long steps) {
    unsigned state = 9;
    for (long i = 0; i < steps; i++) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        unsigned kept = small[i % SMALL];
        small[i % SMALL] = small[state % SMALL];
        small[state % SMALL] = kept;
    }
    return state;
}

int main(int count, char **arguments) {
    if (count != 4) return fputs("usage: eight ROUNDS ALL ONE\n", stderr), 2;
    long rounds = atol(arguments[1]), work = 10000 * atol(arguments[2]) / rounds;
    unsigned sum = 0;
    while (rounds-- > 0) {
        sum += generate(25 * work) + checksum(50 * work * atol(arguments[3]) / 100);
        sum += scatter(15 * work) + look_up(15 * work) + divide(8 * work);
        sum += integrate(15 * work) + collatz(10 * work) + shuffle(12 * work);
    }
    printf("%u\n", sum);
    return 0;
}
