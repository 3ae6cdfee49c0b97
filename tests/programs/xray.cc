// A program for XRay to record: `xray xray-basic|xray-fdr DEPTH THREADS OPTIONS`.
#include <pthread.h>
#include <stdlib.h>
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#define TRACED [[clang::xray_always_instrument, gnu::noinline]]

static volatile int sink;

namespace shop {
TRACED int price(int count) { return sink = 3 * count; }

// An optimiser makes this call a jump.
TRACED int tail_call(int count) { return price(count + 1); }

TRACED [[clang::xray_log_args(1)]] void with_argument(int count) { sink = price(count); }

TRACED void with_event() {
    sink = price(1);
    __xray_customevent("hello", 5);
}

TRACED void split(int depth) {
    if (depth < 2) sink = tail_call(depth);
    else split(depth - 1), split(depth - 2), sink = depth;
}
}

TRACED void *work(void *depth) {
    shop::with_argument(7);
    shop::with_event();
    shop::split(*(int *)depth);
    return nullptr;
}

[[clang::xray_never_instrument]] int main(int, char **words) {
    int depth = atoi(words[2]), count = atoi(words[3]);
    __xray_log_select_mode(words[1]);
    __xray_log_init_mode(words[1], words[4]);
    __xray_patch();
    pthread_t threads[8];
    for (int i = 0; i < count; i++) pthread_create(&threads[i], nullptr, work, &depth);
    for (int i = 0; i < count; i++) pthread_join(threads[i], nullptr);
    __xray_log_finalize();
    __xray_log_flushLog();
}
