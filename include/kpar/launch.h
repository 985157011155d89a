/* What generated host code and the runtime say to each other. Not for users.
 *
 * The translator pastes this text, less its preprocessor lines, in front of a file that is already
 * preprocessed. So it includes nothing, uses no macro, and is valid from C89 on (with GNU
 * attributes). `unsigned long` is 64 bits wide on every supported target. */
#ifndef KPAR_LAUNCH_H
#define KPAR_LAUNCH_H

/* A member that holds one of the enumerations below is an int, so -fshort-enums changes nothing. */

/* Raised with every change to a layout below. Objects of another version are refused at start. */
enum { KPAR_ABI = 3 };

enum { KPAR_MAX_COLLAPSE = 8 };

/* Shapes: how a kernel uses a piece of memory. */

enum {
  KPAR_READ = 1,
  KPAR_WRITTEN = 2,      /* may be; on a pointer: the kernel may store a pointer there */
  KPAR_INDEXED = 4,      /* reached by arithmetic, so it stands for its whole object, as an array */
  KPAR_BACKWARDS = 8,    /* by subtraction, so a pointer to it may be to the end of an object */
  KPAR_ADDRESS_SEEN = 16 /* as a number or as bytes, so a copy at another address will not do */
};

struct kpar_shape;

/* A member. With `count` above 0 it is an array, and KPAR_INDEXED on its shape stays within it.
 * With KPAR_TO_END it runs to the end of the object. With 0 it is no array, and KPAR_INDEXED on its
 * shape reaches the whole enclosing object. Parts may overlap. */
enum { KPAR_TO_END = -1 };
struct kpar_part {
  unsigned long offset;
  long count;
  const struct kpar_shape *shape;
};

/* Shapes form a graph with cycles, which may span files. A shape does not repeat its parts' flags.
 * Pointers that no shape describes are not followed, and keep their host values. */
struct kpar_shape {
  unsigned long size;
  unsigned flags;
  unsigned part_count;
  const struct kpar_part *parts;
  const struct kpar_shape *target; /* if set, this is a pointer and the kernel follows it */
  const char *text;                /* an expression of the user's for it; may be null */
  unsigned long row_size; /* of the largest array of these that a pointer steps over; or 0 */
  unsigned range; /* from 1: the kernel's range that bounds a pointer to this; 0 if none does */
};

/* Arguments. */

enum kpar_argument_kind {
  /* `size` bytes, copied from the operand's address. Pointers in it are translated by `shape`. */
  KPAR_ARGUMENT_VALUE,
  /* A named array, struct or scalar, or an array target, whose extent the operand gives (0 bytes:
   * unknown). The kernel gets its address. `shape` describes an element. */
  KPAR_ARGUMENT_OBJECT,
  /* Like a value, but the runtime loads it from `offset` bytes past what the earlier argument
   * `parent` points to (or, for an object, past its address). The kernel may never evaluate the
   * path, so a parent that points nowhere gives zeros. */
  KPAR_ARGUMENT_PATH,
  /* The `size` bytes of a reduction or scan target. It makes three kernel parameters: `const T
   * *in`, `T first` and `T *out`. The kernel starts from `in ? *in : first` and stores to `out`.
   * A target of any kind whose address leads to no memory starts as zeros, and is dropped. */
  KPAR_ARGUMENT_TARGET
};

struct kpar_argument {
  const char *text; /* as the user wrote it */
  int kind;         /* enum kpar_argument_kind */
  int passed;       /* 0: only the parent of paths; neither a kernel parameter nor sent */
  unsigned long size;
  const struct kpar_shape *shape; /* null: nothing is read or written through it */
  unsigned parent;
  unsigned long offset;
};

struct kpar_operand {
  const volatile void *address;
  unsigned long bytes;
};

/* A variable that device functions name. Before a launch, the `__constant__` variable `symbol` of
 * the module must hold what a kernel parameter would: the value, or the object's address. */
struct kpar_global {
  const char *symbol;
  struct kpar_argument argument;
  struct kpar_operand operand;
};

/* Files. */

struct kpar_image {
  const void *bytes; /* a fat binary */
  unsigned long size;
};

/* A padded variable has pages of this size to itself, with unused memory on both sides. */
enum { KPAR_STATIC_ALIGNMENT = 4096, KPAR_STATIC_PADDED = 1, KPAR_STATIC_CONSTANT = 2 };

/* A variable of static storage, listed so that a pointer into it finds its extent. */
struct kpar_static {
  struct kpar_operand extent;
  unsigned long flags;
};

/* One that a function declares. The linker gathers those of all files in one section. */
struct kpar_local_static {
  struct kpar_static variable;
  const struct kpar_module *module;
};

struct kpar_module {
  unsigned abi;
  const char *file;
  const struct kpar_image *image; /* null: no device code */
  int relocatable;                /* to be linked with the modules whose functions it calls */
  unsigned flags;                 /* of the reaches of all its kernels and functions */
  unsigned static_count;
  const struct kpar_static *statics;
  const struct kpar_local_static *local_statics, *local_statics_end;
  void *state; /* the runtime's */
};

/* Called by a constructor and a destructor of each translated file. The first one's symbol is the
 * remedy that a linker prints when the runtime is missing. */
void kpar_module_register(struct kpar_module *module) __asm__("kpar_needs_kparcc_to_link");
void kpar_module_unregister(struct kpar_module *module);

enum {
  KPAR_PRINTS = 1,
  KPAR_STOPS = 2,    /* assert, abort or exit: the launch must be waited for */
  KPAR_MAY_FAIL = 4, /* a check of kpar's own may call kpar::fail; the next wait reports it */
  KPAR_RECURSES = 8,
  KPAR_USES_HEAP = 16, /* device malloc serves a called function's variable-size array */
  KPAR_USES_FLOATS = 32,
  KPAR_MAKES_POINTERS = 64 /* from integers or bytes, so no shape tells all that it reaches */
};

/* What a kernel, or a `kpar function`, needs besides its parameters. `calls` may form cycles. */
struct kpar_reach {
  struct kpar_module *module;
  unsigned flags;
  unsigned global_count;
  const struct kpar_global *globals;
  unsigned call_count;
  const struct kpar_reach *const *calls; /* functions of other files */
};

/* Kernels. */

enum kpar_pattern { KPAR_PATTERN_FOR, KPAR_PATTERN_REDUCE, KPAR_PATTERN_SCAN };

enum {
  KPAR_KERNEL_ON_HOST = 1, /* on(host) */
  KPAR_KERNEL_TEAM = 2,
  KPAR_KERNEL_VECTOR = 4,       /* a team kernel with a third level */
  KPAR_KERNEL_LIGHT = 8,        /* no loop and no costly call in the body */
  KPAR_KERNEL_FIXED_ORDER = 16, /* its shape decides a rounding, so it is not tuned */
  /* Its iterations run one after another on the calling thread, even on a GPU backend. Only if it
   * reaches memory that the host cannot is it launched like any other kernel. */
  KPAR_KERNEL_IN_ORDER = 32,
  KPAR_KERNEL_CALLS_OUT = 64 /* to functions that may do anything, such as raise a signal */
};

struct kpar_kernel {
  const char *name; /* the generated one */
  const char *file;
  unsigned line;
  int pattern; /* enum kpar_pattern */
  unsigned flags;
  unsigned rank;
  /* Entry points; null without device code. The second, if there is one, assumes that no object
   * that is written through one argument or global is also reached through another. Parameters:
   * struct kpar_grid; the array of struct kpar_scratch, if there is any; the passed arguments. */
  const char *symbol;
  const char *distinct_symbol;
  const char *watched_symbol, *undo_symbol;
  unsigned argument_count;
  const struct kpar_argument *arguments;
  struct kpar_reach reach;
  unsigned long partial_bytes;      /* of one partial result of the whole kernel */
  unsigned long exchange_bytes;     /* of the largest value that a team's threads exchange */
  const struct kpar_ranges *ranges; /* may be null */
  void *state;                      /* the runtime's */
};

enum kpar_scratch_owner {
  KPAR_PER_BLOCK,
  KPAR_PER_TEAM,
  KPAR_PER_THREAD, /* a team's thread, whose vector lanes share it */
  KPAR_PER_LANE    /* a hardware thread */
};

enum kpar_scratch_level {
  KPAR_LEVEL_SHARED,
  KPAR_LEVEL_GLOBAL,
  KPAR_LEVEL_ANY,
  KPAR_LEVEL_OPTIONAL /* shared memory if it is small, else nothing */
};

/* Generated code fills the first five members. The launch plan fills the rest, and settles `level`.
 */
struct kpar_scratch {
  const char *text;
  unsigned long bytes;
  unsigned long alignment;
  int owner;            /* enum kpar_scratch_owner */
  int level;            /* enum kpar_scratch_level */
  unsigned long offset; /* in the block's shared memory, or in the workspace */
  unsigned long stride; /* from one owner's to the next */
};

/* The test for dependences at a launch: whether one iteration writes what another uses.
 *
 * Addresses are formulas in the launch's values and in the loops' counters. The values begin with
 * the trip counts of the kernel's own loops. The counters are of those loops and then of inner
 * ones, each after those round it, and run from 0 up by 1. */

enum { KPAR_MAX_COUNTERS = 16 };

enum kpar_operation {
  KPAR_OP_NUMBER,
  KPAR_OP_VALUE,   /* the one that `number` counts to */
  KPAR_OP_COUNTER, /* likewise */
  KPAR_OP_GLOBAL,  /* the variable whose address is `number` */
  KPAR_OP_CONVERT,
  KPAR_OP_ADD_MULTIPLE, /* a + b * number */
  KPAR_OP_MULTIPLY,
  KPAR_OP_DIVIDE,
  KPAR_OP_REMAINDER,
  KPAR_OP_AND,
  KPAR_OP_OR,
  KPAR_OP_XOR,
  KPAR_OP_SHIFT_LEFT,
  KPAR_OP_SHIFT_RIGHT,
  KPAR_OP_EQUAL,
  KPAR_OP_LEAST,
  /* Only in a proof or a range, where a formula also stands for the interval of its values. */
  KPAR_OP_LOAD,      /* from the addresses a, which lie `number` bytes apart */
  KPAR_OP_HULL,      /* of a and b */
  KPAR_OP_BETWEEN,   /* the least of a, and the most of b */
  KPAR_OP_WIDTH,     /* of a */
  KPAR_OP_NOT_BELOW, /* the values of a that are not below b */
  KPAR_OP_NOT_ABOVE
};

/* Formulas refer to each other by their numbers. Number 0 has no value. */
struct kpar_formula {
  unsigned char operation;
  unsigned char bytes, is_signed; /* of the integer type that it works in */
  unsigned short a, b;
  long number;
};

/* Beside KPAR_READ and KPAR_WRITTEN. */
enum {
  KPAR_IS_LATTICE = 4, /* its address is linear in the counters */
  KPAR_IS_SURE = 8,    /* every iteration makes it, and a store is taken to change something */
  /* A store in a scan's `final`, and a later read outside it. They collide even in one iteration,
   * since the body also runs without that store. */
  KPAR_IS_FINAL = 16,
  KPAR_FOLLOWS_FINAL = 32,
  KPAR_IS_REMOTE = 64 /* a read that collides only with stores through other pointers */
};

struct kpar_tested_access {
  const char *text;
  unsigned line, uses, bytes;
  unsigned loops; /* a bit for the counter of each inner loop round it */
  /* Formulas, or 0: a lattice's address, the pointer from which the way to it starts, and the
   * address that a store copies from. */
  unsigned address, root, source;
  unsigned value;  /* stores with the same number, other than 0, store one value */
  unsigned header; /* a bit for each counter of the inner loops whose bound or target it is */
  /* Only in a proof. */
  unsigned guard; /* a formula that is not 0 wherever the access is made; or 0 */
  unsigned rows;  /* from 1: those in which it lies. Its address then counts through them all. */
};

/* Memory that a launch uses: a row for each of the values that `slots` load, or else just one. A
 * row has `bytes` at each address base + value * scale + offsets. */
struct kpar_tested_rows {
  unsigned uses, bytes;
  unsigned base, scale, offsets, slots; /* formulas; the last is a KPAR_OP_LOAD */
  unsigned parent; /* from 1: the rows within which the slots' addresses are offsets */
  unsigned end;    /* unless 0, a row runs on up to the value so many bytes past its slot */
};

struct kpar_tested_loop {
  unsigned span; /* a formula for the distance from its start to just past its end */
  int is_parallel;
  unsigned long step;
};

/* Memory that the directive or the loop's header names. */
enum kpar_extent_kind {
  KPAR_EXTENT_OWN,     /* of a private variable's copy, from its element 0 */
  KPAR_EXTENT_SECTION, /* likewise, of a private section or a target's */
  KPAR_EXTENT_TARGET,  /* no access may reach these two under another name */
  KPAR_EXTENT_PRIVATE,
  KPAR_EXTENT_BOUND /* no store may change it */
};

struct kpar_tested_extent {
  const char *text;
  int kind;       /* enum kpar_extent_kind */
  unsigned value; /* the one that holds its start; the next holds its bytes */
  unsigned grain; /* of a private variable: its smallest part has 2^grain bytes */
};

/* An access that a watched launch notes. */
struct kpar_watched_access {
  const char *text;
  unsigned line, number;
  unsigned always, at_times; /* flags of kpar/watch.h; the latter where the test leaves a doubt */
};

enum {
  KPAR_WATCHES_ON_HOST = 1, /* there is code for that */
  KPAR_WATCHES_ON_DEVICE = 2,
  KPAR_NEEDS_WATCH = 4,         /* whatever the test finds */
  KPAR_NEEDS_DEVICE_WATCH = 8,  /* for a team's inner loops, which the host runs in order */
  KPAR_CANNOT_UNDO = 16,        /* the watch does not see every store */
  KPAR_WATCH_ROUNDS_APART = 32, /* on the host, since it uses no vector lanes */
  KPAR_MAY_KNOW_THREAD = 64,    /* so one thread's iterations may share memory on purpose */
  KPAR_MINDS_ALIASING = 128,    /* that the test cannot see, as it is not between lattices */
  KPAR_READS_GLOBALS = 256,     /* a formula does */
  KPAR_TESTS_ITSELF = 512,   /* its last value is 0, or a text that says why it must run in order */
  KPAR_FOLLOWS_STORES = 1024 /* an address may come from what another iteration stores */
};

struct kpar_test {
  unsigned flags, value_count, formula_count, access_count, loop_count, extent_count, watched_count;
  unsigned access_numbers; /* of the whole file */
  const struct kpar_formula *formulas;
  const struct kpar_tested_access *accesses;
  const struct kpar_tested_loop *loops;
  const struct kpar_tested_extent *extents;
  const struct kpar_watched_access *watched;

  unsigned long state[4]; /* the runtime's */

  /* A slower test of all that a watch would note, which may spare the launch one; or null. Its
   * formulas repeat after `period` trips of the counters that have a bit in `periodic`. */
  const struct kpar_test *proof;
  unsigned period, periodic, rows_count;
  const struct kpar_tested_rows *rows;
};

/* Ranges: how far from a pointer a launch may touch memory. Their formulas read no memory, and
 * their values are the trip counts and then some of the arguments. */

struct kpar_range_value {
  unsigned argument;
  unsigned char bytes, is_signed; /* with no bytes it is not used */
};

struct kpar_ranged_access {
  unsigned range, offset; /* the latter is a formula */
  unsigned long bytes;
};

struct kpar_ranges {
  unsigned count, value_count, formula_count, access_count;
  const struct kpar_formula *formulas;
  const struct kpar_range_value *values;
  const struct kpar_ranged_access *accesses;
  const struct kpar_tested_loop *loops;
};

/* Schedules: further entry points, whose inner loops the optimiser has mapped to threads. They all
 * assume what the distinct one does. */

enum { KPAR_MAX_SCHEDULES = 3 };

enum kpar_mapping {
  KPAR_BY_THREADS,   /* a thread for each point of the grid */
  KPAR_BY_LANES,     /* some lanes of a warp for each, which share its inner loops */
  KPAR_BY_TILES,     /* a block for each tile of points, which share their operands */
  KPAR_BY_STRETCHES, /* a warp for each stretch of a single loop */
  KPAR_BY_TEAMS      /* of a size that is fixed in the code */
};

enum {
  KPAR_LIGHT_POINTS = 1,
  KPAR_NEEDS_ROWS_APART = 2, /* two pointers in memory never lead to the same element */
  KPAR_KEEPS_BINS = 4,       /* each block gathers its atomic sums */

  /* Of the loops that lanes share. */
  KPAR_ALONG_ROWS = 8,   /* neighbouring trips use neighbouring memory */
  KPAR_ACROSS_ROWS = 16, /* neighbouring points do */
  KPAR_FOLDS_IN_ORDER = 32,
  KPAR_REREADS = 64, /* one loop uses what an earlier one has */

  KPAR_SMALL_ELEMENTS = 128 /* so a thread needs more points to keep as many bytes in flight */
};

struct kpar_schedule {
  const char *symbol;
  int mapping; /* enum kpar_mapping */
  unsigned flags;
  int holds; /* what it assumes of this launch's values */
  unsigned rank, lanes, turns;
  unsigned watched_axes; /* a bit for each inner one, if the watched copy has this grid */
  unsigned long counts[KPAR_MAX_COLLAPSE], row_start; /* as in struct kpar_launch */
  long inner_trips;         /* at most, of the loops that are left; 0 when unknown */
  unsigned long trip_bytes; /* that a point uses in each of those trips */
  struct {
    unsigned row_rank, column_rank, rows, columns, threads;
  } tile;
};

/* A larger stride may be a small negative one that has wrapped round in unsigned arithmetic. */
#define KPAR_MOST_STRIDE (3L << 30)

static __inline__ long kpar_larger(long a, long b) { return a > b ? a : b; }
static __inline__ long kpar_smaller(long a, long b) { return a < b ? a : b; }

/* Whether two accesses meet only where their multiples of the first stride are the same. Each
 * stride is followed by how many multiples of it the first access has, and the second. Apart from
 * those, the first one's bytes lie from `offset + low` to `offset + high` past the second's. */
int kpar_keeps_apart(long offset, long low, long high, int rank, const long *strides_and_counts);

struct kpar_watch;

/* One run of a kernel:
 *
 *   if (kpar_begin(&launch, &kernel, label, trips)) { fill the second group; kpar_submit(...); }
 *   if (launch.on_host) do { the loop, on one thread unless launch.caller }
 *                       while (launch.watch && kpar_run_again(&launch));
 *   kpar_end(&launch);
 *
 * kpar_submit sets `on_host` if the GPU cannot run the kernel after all. */
struct kpar_launch {
  struct kpar_kernel *kernel;
  const char *name;
  unsigned long trips; /* of all collapsed loops together */
  int on_host;
  struct kpar_caller *caller; /* what host threads take from this one; null if none help it */
  unsigned long brief;        /* the part of it that they always need */
  const char *collision;      /* that has been found, so that the loop must run in order; or null */
  struct kpar_watch *watch;   /* if set, the loop's watched copy runs */

  /* Of kpar_begin_tested. `test` is null unless it has left a doubt. */
  struct kpar_test *test;
  const long *values;
  unsigned doubts;

  const unsigned long *counts; /* one for each collapsed loop */
  unsigned long row_start;     /* the last index's first value, if it counts up by 1; else 0 */
  const struct kpar_operand *operands; /* one for each argument */
  struct kpar_scratch *scratch;
  unsigned scratch_count, schedule_count;
  const struct kpar_schedule *schedules;    /* the best first */
  long team_size, vector_length;            /* the clauses; 0 when absent */
  unsigned long thread_trips, vector_trips; /* of the longest inner loops; 0 when unknown */

  unsigned long state[2]; /* the runtime's */
};

/* Starts the runtime if need be, and tells the tools. Returns whether it wants the arguments: to
 * launch on a device, or to check what a host kernel is handed. Never so when `trips` is 0. */
int kpar_begin(struct kpar_launch *launch, struct kpar_kernel *kernel, const char *label,
               unsigned long trips);
int kpar_begin_tested(struct kpar_launch *launch, struct kpar_kernel *kernel, const char *label,
                      unsigned long trips, struct kpar_test *test, const long *values);
void kpar_submit(struct kpar_launch *launch);
int kpar_run_again(struct kpar_launch *launch);
void kpar_end(struct kpar_launch *launch);

/* For loop bounds and sizes: `address` itself, or a copy (at most 16 bytes, valid until this
 * thread's next call) if only the device can read it. */
const void *kpar_readable(const volatile void *address, unsigned long bytes);

/* Reports "FILE:LINE: kernel NAME: problem" as an error. */
void kpar_kernel_fail(const struct kpar_kernel *kernel, const char *problem)
    __attribute__((__noreturn__, __cold__));

/* Host kernels. */

/* Before a longjmp that a kernel may reach: an error if this thread is running one. */
void kpar_forbid_jump(const char *file, unsigned line);

/* Round each thread's share of the loop, which it then runs as the launching thread would. A kernel
 * that begins in between runs on that thread alone, and no tool hears of it. */
void kpar_worker_enter(struct kpar_caller *caller, unsigned long brief);
void kpar_worker_leave(struct kpar_caller *caller);

/* Memory from a pool of the calling thread; zeroed, a buffer is empty. Fitting keeps no contents.
 */
struct kpar_buffer {
  void *data;
  unsigned long bytes;
};
void *kpar_buffer_fit(struct kpar_buffer *buffer, unsigned long bytes, unsigned long alignment,
                      const char *text);
void kpar_buffer_release(struct kpar_buffer *buffer);

/* A watched loop. Those that take a watch do nothing if it is null; the others need one.
 *
 * A thread enters before each stretch of iterations. Its own memory is its stack up to `frame`, and
 * those buffers. */
struct kpar_stretch {
  unsigned long id, step; /* generated code adds the step before each iteration */
  unsigned long busy;     /* bit `number % 64` is clear if that access needs no probe */
  int skips;              /* the iteration, since the launch has failed */
};
struct kpar_stretch *kpar_watch_enter(struct kpar_watch *watch, unsigned long first,
                                      unsigned thread, const void *frame,
                                      const struct kpar_buffer *buffers, unsigned buffer_count);
void kpar_watch_leave(struct kpar_watch *watch);

/* See kpar/watch.h. */
void kpar_watch_access(unsigned number, const volatile void *at, const volatile void *value,
                       unsigned long bytes);
void kpar_watch_string(unsigned number, const volatile void *at, unsigned long most);
long kpar_watch_subscript(struct kpar_watch *watch, unsigned number, unsigned extent,
                          long subscript, long size);
void kpar_watch_private(struct kpar_watch *watch, unsigned extent, const volatile void *copy);
void kpar_watch_effect(void);

/* Returns once *flag is not 0, with acquire ordering. */
void kpar_await(const unsigned long *flag);

/* Data directives. */

enum kpar_motion { KPAR_CREATE = 0, KPAR_TO_DEVICE = 1, KPAR_TO_HOST = 2 }; /* copy is both */

enum kpar_item_form {
  KPAR_ITEM_VARIABLE, /* a whole named array */
  KPAR_ITEM_ARRAY,    /* a member or a row of something larger */
  KPAR_ITEM_SECTION,  /* `bytes` is negative if the count was */
  KPAR_ITEM_POINTER,  /* the whole block that it points into; `bytes` is unused from here on */
  KPAR_ITEM_TAIL      /* a flexible array member: the rest of its block */
};

struct kpar_item {
  const char *text;
  const volatile void *address;
  long bytes;
  int form; /* enum kpar_item_form */
  unsigned motion;
  unsigned depth; /* its elements are pointers to rows, this many levels deep */
};

struct kpar_site {
  const char *file;
  unsigned line;
};

/* Generated code keeps the result, which may be null, in a variable whose cleanup function is
 * kpar_data_leave. For `enter data` that variable lasts to the end of the enclosing block, if it is
 * `scoped`. The items do not outlive the call. */
void *kpar_data_region(const struct kpar_site *site, unsigned count, const struct kpar_item *items);
void *kpar_data_enter(const struct kpar_site *site, unsigned count, const struct kpar_item *items,
                      int scoped);
void kpar_data_leave(void *const *region);

void kpar_data_exit(const struct kpar_site *site, unsigned count, const struct kpar_item *items);
void kpar_data_update(const struct kpar_site *site, unsigned count, const struct kpar_item *items);

/* `#pragma kpar fence`. A name of its own, since the file may not have included kpar.h. */
void kpar_data_fence(void);

#endif
