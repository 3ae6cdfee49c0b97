/* Programs for a tracer to record: `cases NAME`, of which the first letter counts. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int in_library(int steps);

int spin(int steps) {
    volatile int sum = 0;
    while (steps-- > 0) sum += steps;
    return sum;
}

int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

void nap(void) { usleep(2000); }

const char *greet(const char *name, int times, double weight, char mark) {
    return times * weight > mark ? name : "nobody at all";
}

void arguments(void) {
    const char *names[] = {"", "a", "seven..", "a name that is longer than a record", NULL};
    for (int i = 0; i < 5; i++) greet(names[i], 40 * i, 1.5, 'x');
    fib(5);
}

void *work(void *unused) {
    for (int i = 0; i < 10; i++) spin(2000000);
    nap();
    return unused;
}

/* More threads than cores, so that they pre-empt each other. */
void threads(void) {
    pthread_t all[6];
    for (int i = 0; i < 6; i++) pthread_create(&all[i], NULL, work, NULL);
    for (int i = 0; i < 6; i++) pthread_join(all[i], NULL);
}

void libraries(void) {
    in_library(1000);
    for (int i = 0; i < 2; i++) {
        void *plugin = dlopen(i ? "./second.so" : "./first.so", RTLD_NOW);
        ((int (*)(int))dlsym(plugin, i ? "in_second" : "in_first"))(1000);
        dlclose(plugin);
    }
}

void forks(void) {
    if (fork() == 0) fib(4);
    else wait(NULL);
}

void execs(void) {
    if (fork() == 0) execl("./other", "other", "plain", NULL);
    wait(NULL);
}

static jmp_buf back;

void fall(int depth) {
    if (depth == 0) longjmp(back, 1);
    fall(depth - 1);
}

void jumps(void) {
    if (!setjmp(back)) fall(2);
    fib(3);
}

void quits(void) {
    fib(3);
    exit(0);
}

/* Without file descriptors the tracer gets no further buffer, and drops what does not fit. */
void overflows(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 0;
    setrlimit(RLIMIT_NOFILE, &limit);
    for (int i = 0; i < 3; i++) {
        for (int call = 0; call < 20000; call++) spin(1);
        nap();
    }
}

int main(int count, char **words) {
    switch (count > 1 ? words[1][0] : 0) {
    case 'a': arguments(); break;
    case 't': threads(); break;
    case 'l': libraries(); break;
    case 'f': forks(); break;
    case 'e': execs(); break;
    case 'j': jumps(); break;
    case 'q': quits(); break;
    case 'm': fib(22); break;
    case 'o': overflows(); break;
    default: fib(6), nap();
    }
    return 0;
}
