/* <stdatomic.h> for files with directives. GCC's own hands pointers to _Atomic objects to builtins
 * that Clang, and so the translator, accepts only for plain ones. This one casts _Atomic away. */
#pragma GCC system_header

#ifdef __clang__
#include_next <stdatomic.h>
#elif !defined _STDATOMIC_H
#define _STDATOMIC_H

typedef enum {
  memory_order_relaxed = __ATOMIC_RELAXED,
  memory_order_consume = __ATOMIC_CONSUME,
  memory_order_acquire = __ATOMIC_ACQUIRE,
  memory_order_release = __ATOMIC_RELEASE,
  memory_order_acq_rel = __ATOMIC_ACQ_REL,
  memory_order_seq_cst = __ATOMIC_SEQ_CST
} memory_order;

typedef _Atomic _Bool atomic_bool;
typedef _Atomic char atomic_char;
typedef _Atomic signed char atomic_schar;
typedef _Atomic unsigned char atomic_uchar;
typedef _Atomic short atomic_short;
typedef _Atomic unsigned short atomic_ushort;
typedef _Atomic int atomic_int;
typedef _Atomic unsigned atomic_uint;
typedef _Atomic long atomic_long;
typedef _Atomic unsigned long atomic_ulong;
typedef _Atomic long long atomic_llong;
typedef _Atomic unsigned long long atomic_ullong;
typedef _Atomic __CHAR16_TYPE__ atomic_char16_t;
typedef _Atomic __CHAR32_TYPE__ atomic_char32_t;
typedef _Atomic __WCHAR_TYPE__ atomic_wchar_t;
typedef _Atomic __INT_LEAST8_TYPE__ atomic_int_least8_t;
typedef _Atomic __UINT_LEAST8_TYPE__ atomic_uint_least8_t;
typedef _Atomic __INT_LEAST16_TYPE__ atomic_int_least16_t;
typedef _Atomic __UINT_LEAST16_TYPE__ atomic_uint_least16_t;
typedef _Atomic __INT_LEAST32_TYPE__ atomic_int_least32_t;
typedef _Atomic __UINT_LEAST32_TYPE__ atomic_uint_least32_t;
typedef _Atomic __INT_LEAST64_TYPE__ atomic_int_least64_t;
typedef _Atomic __UINT_LEAST64_TYPE__ atomic_uint_least64_t;
typedef _Atomic __INT_FAST8_TYPE__ atomic_int_fast8_t;
typedef _Atomic __UINT_FAST8_TYPE__ atomic_uint_fast8_t;
typedef _Atomic __INT_FAST16_TYPE__ atomic_int_fast16_t;
typedef _Atomic __UINT_FAST16_TYPE__ atomic_uint_fast16_t;
typedef _Atomic __INT_FAST32_TYPE__ atomic_int_fast32_t;
typedef _Atomic __UINT_FAST32_TYPE__ atomic_uint_fast32_t;
typedef _Atomic __INT_FAST64_TYPE__ atomic_int_fast64_t;
typedef _Atomic __UINT_FAST64_TYPE__ atomic_uint_fast64_t;
typedef _Atomic __INTPTR_TYPE__ atomic_intptr_t;
typedef _Atomic __UINTPTR_TYPE__ atomic_uintptr_t;
typedef _Atomic __SIZE_TYPE__ atomic_size_t;
typedef _Atomic __PTRDIFF_TYPE__ atomic_ptrdiff_t;
typedef _Atomic __INTMAX_TYPE__ atomic_intmax_t;
typedef _Atomic __UINTMAX_TYPE__ atomic_uintmax_t;
#if defined __CHAR8_TYPE__ && __STDC_VERSION__ > 201710L
typedef _Atomic __CHAR8_TYPE__ atomic_char8_t;
#define ATOMIC_CHAR8_T_LOCK_FREE __GCC_ATOMIC_CHAR8_T_LOCK_FREE
#endif

#define ATOMIC_BOOL_LOCK_FREE __GCC_ATOMIC_BOOL_LOCK_FREE
#define ATOMIC_CHAR_LOCK_FREE __GCC_ATOMIC_CHAR_LOCK_FREE
#define ATOMIC_CHAR16_T_LOCK_FREE __GCC_ATOMIC_CHAR16_T_LOCK_FREE
#define ATOMIC_CHAR32_T_LOCK_FREE __GCC_ATOMIC_CHAR32_T_LOCK_FREE
#define ATOMIC_WCHAR_T_LOCK_FREE __GCC_ATOMIC_WCHAR_T_LOCK_FREE
#define ATOMIC_SHORT_LOCK_FREE __GCC_ATOMIC_SHORT_LOCK_FREE
#define ATOMIC_INT_LOCK_FREE __GCC_ATOMIC_INT_LOCK_FREE
#define ATOMIC_LONG_LOCK_FREE __GCC_ATOMIC_LONG_LOCK_FREE
#define ATOMIC_LLONG_LOCK_FREE __GCC_ATOMIC_LLONG_LOCK_FREE
#define ATOMIC_POINTER_LOCK_FREE __GCC_ATOMIC_POINTER_LOCK_FREE

/* The comma drops _Atomic and the other qualifiers. */
#define __KPAR_VALUE(object) __typeof__((void)0, *(object))
#define __KPAR_PLAIN(object) ((__KPAR_VALUE(object) volatile *)(object))

/* Integers and pointers (classes 1 to 5) take the builtins that work on values. Other types take
 * those that work on temporaries. The unchosen form must be valid too, hence the stand-ins. */
/* clang-format off */
#define __KPAR_IF_WORD(object, then, otherwise) \
  (__extension__ _Generic((char (*)[1 + (__builtin_classify_type(*(object)) <= 5)])0, \
                          char (*)[2]: then, default: otherwise))
/* clang-format on */
#define __KPAR_WORD(object) __KPAR_IF_WORD(object, __KPAR_PLAIN(object), (int *)0)
#define __KPAR_OR_ZERO(object, value) __KPAR_IF_WORD(object, (value), 0)
#define __KPAR_TEMPORARY(object, value) ((__KPAR_VALUE(object)[1]){(value)})

#define atomic_load_explicit(object, order)                                                        \
  __KPAR_IF_WORD(object, __atomic_load_n(__KPAR_WORD(object), order), ({                           \
                   __KPAR_VALUE(object) __kpar_old;                                                \
                   __atomic_load(__KPAR_PLAIN(object), &__kpar_old, order);                        \
                   __kpar_old;                                                                     \
                 }))

#define atomic_store_explicit(object, value, order)                                                \
  __KPAR_IF_WORD(object,                                                                           \
                 __atomic_store_n(__KPAR_WORD(object), __KPAR_OR_ZERO(object, value), order),      \
                 __atomic_store(__KPAR_PLAIN(object), __KPAR_TEMPORARY(object, value), order))

#define atomic_exchange_explicit(object, value, order)                                             \
  __KPAR_IF_WORD(                                                                                  \
      object, __atomic_exchange_n(__KPAR_WORD(object), __KPAR_OR_ZERO(object, value), order), ({   \
        __KPAR_VALUE(object) __kpar_old;                                                           \
        __atomic_exchange(__KPAR_PLAIN(object), __KPAR_TEMPORARY(object, value), &__kpar_old,      \
                          order);                                                                  \
        __kpar_old;                                                                                \
      }))

#define __KPAR_COMPARE_EXCHANGE(object, expected, value, weak, success, failure)                   \
  __KPAR_IF_WORD(                                                                                  \
      object,                                                                                      \
      __atomic_compare_exchange_n(__KPAR_WORD(object),                                             \
                                  __KPAR_IF_WORD(object, (expected), (int *)0),                    \
                                  __KPAR_OR_ZERO(object, value), weak, success, failure),          \
      __atomic_compare_exchange(__KPAR_PLAIN(object), (expected), __KPAR_TEMPORARY(object, value), \
                                weak, success, failure))
#define atomic_compare_exchange_strong_explicit(object, expected, value, success, failure)         \
  __KPAR_COMPARE_EXCHANGE(object, expected, value, 0, success, failure)
#define atomic_compare_exchange_weak_explicit(object, expected, value, success, failure)           \
  __KPAR_COMPARE_EXCHANGE(object, expected, value, 1, success, failure)

/* As with GCC's own header, a pointer moves by bytes. */
#define atomic_fetch_add_explicit(object, value, order)                                            \
  __atomic_fetch_add(__KPAR_PLAIN(object), value, order)
#define atomic_fetch_sub_explicit(object, value, order)                                            \
  __atomic_fetch_sub(__KPAR_PLAIN(object), value, order)
#define atomic_fetch_and_explicit(object, value, order)                                            \
  __atomic_fetch_and(__KPAR_PLAIN(object), value, order)
#define atomic_fetch_or_explicit(object, value, order)                                             \
  __atomic_fetch_or(__KPAR_PLAIN(object), value, order)
#define atomic_fetch_xor_explicit(object, value, order)                                            \
  __atomic_fetch_xor(__KPAR_PLAIN(object), value, order)

#define atomic_load(object) atomic_load_explicit(object, __ATOMIC_SEQ_CST)
#define atomic_store(object, value) atomic_store_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_add(object, value) atomic_fetch_add_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_sub(object, value) atomic_fetch_sub_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_and(object, value) atomic_fetch_and_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_or(object, value) atomic_fetch_or_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_fetch_xor(object, value) atomic_fetch_xor_explicit(object, value, __ATOMIC_SEQ_CST)
#define atomic_compare_exchange_strong(object, expected, value)                                    \
  __KPAR_COMPARE_EXCHANGE(object, expected, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#define atomic_compare_exchange_weak(object, expected, value)                                      \
  __KPAR_COMPARE_EXCHANGE(object, expected, value, 1, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#define ATOMIC_VAR_INIT(value) (value)
#define atomic_init(object, value) atomic_store_explicit(object, value, __ATOMIC_RELAXED)
#define atomic_is_lock_free(object) __atomic_is_lock_free(sizeof *(object), (object))
#define kill_dependency(value) ((void)0, (value))

typedef struct {
  _Bool __val;
} atomic_flag;
#define ATOMIC_FLAG_INIT {0}

/* These six are functions too, in libatomic. */
extern void atomic_thread_fence(memory_order);
extern void atomic_signal_fence(memory_order);
extern _Bool atomic_flag_test_and_set(volatile atomic_flag *);
extern _Bool atomic_flag_test_and_set_explicit(volatile atomic_flag *, memory_order);
extern void atomic_flag_clear(volatile atomic_flag *);
extern void atomic_flag_clear_explicit(volatile atomic_flag *, memory_order);

#define atomic_thread_fence(order) __atomic_thread_fence(order)
#define atomic_signal_fence(order) __atomic_signal_fence(order)
#define atomic_flag_test_and_set_explicit(flag, order) __atomic_exchange_n(&(flag)->__val, 1, order)
#define atomic_flag_test_and_set(flag) atomic_flag_test_and_set_explicit(flag, __ATOMIC_SEQ_CST)
#define atomic_flag_clear_explicit(flag, order) __atomic_store_n(&(flag)->__val, 0, order)
#define atomic_flag_clear(flag) atomic_flag_clear_explicit(flag, __ATOMIC_SEQ_CST)

#endif
