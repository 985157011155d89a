/* Whether the iterations of a launch depend on each other; see struct kpar_test. Needs no lock. */
#ifndef KPAR_DEPENDENCES_DEPENDENCES_H
#define KPAR_DEPENDENCES_DEPENDENCES_H

#include <kpar/launch.h>
#include <stdbool.h>

/* Sets launch->collision if the loop must run in order, or else launch->test if a doubt is left. */
void kpar_test_launch(struct kpar_launch *launch, struct kpar_test *test, const long *values);

/* Whether different arguments of a launch lead to different memory. */
enum kpar_aliasing { KPAR_DISTINCT, KPAR_ALIASING_UNKNOWN, KPAR_ALIASED };

/* For a launch with a doubt: a new watch without a table, if one is due. It sets launch->collision
 * instead if a launch like this one has had one. */
struct kpar_watch *kpar_watch_if_due(struct kpar_launch *launch, enum kpar_aliasing aliasing);

/* proof.c: which accesses of such a launch need no watch. */
enum kpar_proven { KPAR_NONE_PROVEN, KPAR_READS_PROVEN, KPAR_ALL_PROVEN };
enum kpar_proven kpar_prove(const struct kpar_launch *launch, bool is_distinct);

/* After a watch could not run, and after it has. */
void kpar_watch_forget(const struct kpar_launch *launch);
void kpar_watch_count(const struct kpar_launch *launch, const struct kpar_watch *watch);

/* Of the table: log2 of its pages, if it may take so many bytes; and then its bytes. */
unsigned kpar_watch_page_bits(unsigned long bytes);
unsigned long kpar_watch_table_bytes(unsigned page_bits);
void kpar_watch_set_table(struct kpar_watch *watch, void *table, unsigned page_bits);

/* A watch's own bytes, which hold its uses and extents too. free() releases them. */
unsigned long kpar_watch_bytes(const struct kpar_watch *watch);

/* After a watch has found something: sets launch->collision. It is an error if that is a misuse, or
 * if the result cannot be saved. */
void kpar_watch_conclude(struct kpar_launch *launch, const struct kpar_watch *watch,
                         bool can_save_result);

/* Says once for each kernel that it runs in order. */
void kpar_tell_collision(const struct kpar_launch *launch, struct kpar_test *test);

/* host_watch.c: round a loop on the host. The second returns whether the loop was undone. */
void kpar_host_watch_begin(struct kpar_launch *launch);
bool kpar_host_watch_end(struct kpar_launch *launch);

#endif
