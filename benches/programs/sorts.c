/* A program for uftrace to record. `sorts ROUNDS WORK`: checksum() takes time in proportion to WORK. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 200 };

static unsigned state = 1;

unsigned next_random(void) { return state = state * 1664525u + 1013904223u; }

void fill(unsigned *items) {
    for (int i = 0; i < COUNT; i++) items[i] = next_random();
}

int is_less(unsigned a, unsigned b) { return a < b; }

void swap(unsigned *a, unsigned *b) {
    unsigned kept = *a;
    *a = *b;
    *b = kept;
}

int partition(unsigned *items, int count) {
    int small = 0;
    for (int i = 0; i < count - 1; i++)
        if (is_less(items[i], items[count - 1])) swap(&items[i], &items[small++]);
    swap(&items[small], &items[count - 1]);
    return small;
}

void quick_sort(unsigned *items, int count) {
    if (count < 2) return;
    int pivot = partition(items, count);
    quick_sort(items, pivot);
    quick_sort(items + pivot + 1, count - pivot - 1);
}

void merge(unsigned *items, int half, int count) {
    unsigned merged[COUNT];
    for (int left = 0, right = half, out = 0; out < count; out++) {
        int takes_left = right == count || (left < half && !is_less(items[right], items[left]));
        merged[out] = items[takes_left ? left++ : right++];
    }
    memcpy(items, merged, count * sizeof *items);
}

void merge_sort(unsigned *items, int count) {
    if (count < 2) return;
    merge_sort(items, count / 2);
    merge_sort(items + count / 2, count - count / 2);
    merge(items, count / 2, count);
}

unsigned checksum(const unsigned *items, int work) {
    unsigned sum = 0;
    for (int pass = 0; pass < work; pass++)
        for (int i = 0; i < COUNT; i++) sum = sum * 31 + items[i];
    return sum;
}

int main(int count, char **arguments) {
    int rounds = count > 1 ? atoi(arguments[1]) : 10, work = count > 2 ? atoi(arguments[2]) : 100;
    unsigned items[COUNT], sum = 0;
    while (rounds-- > 0) {
        fill(items);
        quick_sort(items, COUNT);
        fill(items);
        merge_sort(items, COUNT);
        sum += checksum(items, work);
    }
    printf("%u\n", sum);
    return 0;
}
