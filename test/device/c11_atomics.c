// _Atomic objects and <stdatomic.h> work in kernels, and kpar's version of the header adds no
// warning.
// RUN: %same %s -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Werror
// RUN: %if clang %{ %gpu-kparcc --kpar-cc=%clang -c %s -o %t.o %}
#include <stdatomic.h>
#include <stdio.h>

enum { N = 2000 };

struct node {
  struct node *next;
};

static struct {
  atomic_char bytes[3];
  atomic_bool seen;
  atomic_ushort mask;
  atomic_int count, largest, token;
  atomic_ullong wide;
  _Atomic float level, last;
  _Atomic double total;
} shared = {.mask = 0xffff};

static void use_operators(int i) {
  shared.bytes[0]++;
  shared.bytes[2] -= 3;
  shared.wide += 1ULL << 33;
  shared.last = 2.5F;
  if (i == N / 2 && !shared.seen) shared.seen = i;
}

static void use_functions(int i) {
  atomic_fetch_add(&shared.count, 3);
  atomic_fetch_sub_explicit(&shared.count, 1, memory_order_relaxed);
  atomic_fetch_xor_explicit(&shared.bytes[1], i % 101, memory_order_acq_rel);
  atomic_fetch_and(&shared.mask, ~(1 << i % 9));
  atomic_fetch_or(&shared.wide, i % 64);
  atomic_store_explicit(&shared.last, 2.5F, memory_order_release);
  atomic_thread_fence(memory_order_seq_cst);
  atomic_signal_fence(memory_order_acquire);

  int largest = atomic_load_explicit(&shared.largest, memory_order_acquire);
  while (i > largest && !atomic_compare_exchange_weak(&shared.largest, &largest, i)) continue;
  double total = atomic_load(&shared.total);
  while (!atomic_compare_exchange_strong(&shared.total, &total, total + i)) continue;
}

static int use_own_objects(int i) {
  atomic_short own;
  atomic_flag flag = ATOMIC_FLAG_INIT;
  atomic_init(&own, 5);
  short expected = i % 2 ? 5 : 6;
  int swapped = atomic_compare_exchange_strong(&own, &expected, 9);
  int was_set = atomic_flag_test_and_set(&flag);
  atomic_flag_clear(&flag);
  return swapped + 2 * expected + was_set + atomic_fetch_add(&own, 1);
}

int main(void) {
  static struct node nodes[N];
  _Atomic(struct node *) head = NULL;
  atomic_flag first = ATOMIC_FLAG_INIT;
  long handed_on = 0, winners = 0, own = 0;
#pragma kpar parallel_reduce(+ : handed_on, winners, own)
  for (int i = 0; i < N; i++) {
    use_operators(i);
    use_functions(i);
    own += use_own_objects(i);
    handed_on += atomic_exchange(&shared.token, i);
    handed_on += (long)atomic_exchange(&shared.level, (float)i);
    winners += !atomic_flag_test_and_set(&first);
    struct node *top = atomic_load(&head);
    do nodes[i].next = top;
    while (!atomic_compare_exchange_weak(&head, &top, &nodes[i]));
  }
  int length = 0;
  for (struct node *node = head; node; node = node->next) length++;
  printf("%d %d %d %d %x\n", shared.bytes[0], shared.bytes[1], shared.bytes[2], shared.seen,
         shared.mask);
  printf("%d %d %llx %g %g\n", shared.count, shared.largest, shared.wide, shared.last,
         shared.total);
  printf("%ld %ld %ld %d\n", handed_on + shared.token + (long)shared.level, winners, own, length);
  return 0;
}
