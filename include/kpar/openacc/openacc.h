/* OpenACC's runtime under --kpar-openacc. kpar moves data by itself, so to the program the device
 * shares the host's memory, and all work is complete when its directive ends. */
#ifndef KPAR_OPENACC_H
#define KPAR_OPENACC_H

#include <stddef.h>

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory,
  acc_property_shared_memory_support,
  acc_property_name = 0x10001,
  acc_property_vendor,
  acc_property_driver
} acc_device_property_t;

enum { acc_async_default = -3, acc_async_sync = -2, acc_async_noval = -1 };

#define KPAR_ACC static __inline__ __attribute__((__unused__))

/* Devices. There is one, whatever its type is called; KPAR_BACKEND and KPAR_DEVICE choose it. */

KPAR_ACC int acc_get_num_devices(acc_device_t type) {
  return type != acc_device_none && type != acc_device_radeon;
}
KPAR_ACC acc_device_t acc_get_device_type(void) { return acc_device_host; }
KPAR_ACC int acc_on_device(acc_device_t type) { return type == acc_device_host; }
KPAR_ACC int acc_get_device_num(acc_device_t type) { return (void)type, 0; }
KPAR_ACC void acc_set_device_num(int number, acc_device_t type) { (void)number, (void)type; }
KPAR_ACC void acc_set_device_type(acc_device_t type) { (void)type; }
KPAR_ACC void acc_init(acc_device_t type) { (void)type; }
KPAR_ACC void acc_shutdown(acc_device_t type) { (void)type; }
KPAR_ACC void acc_init_device(int number, acc_device_t type) { (void)number, (void)type; }
KPAR_ACC void acc_shutdown_device(int number, acc_device_t type) { (void)number, (void)type; }
KPAR_ACC size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  return (void)number, (void)type, property == acc_property_shared_memory_support;
}
KPAR_ACC const char *acc_get_property_string(int number, acc_device_t type,
                                             acc_device_property_t property) {
  return (void)number, (void)type, property >= acc_property_name ? "kpar" : NULL;
}

/* Queues. */

KPAR_ACC int acc_async_test(int queue) { return (void)queue, 1; }
KPAR_ACC int acc_async_test_all(void) { return 1; }
KPAR_ACC void acc_wait(int queue) { (void)queue; }
KPAR_ACC void acc_wait_async(int queue, int waiter) { (void)queue, (void)waiter; }
KPAR_ACC void acc_wait_all(void) {}
KPAR_ACC void acc_wait_all_async(int waiter) { (void)waiter; }
KPAR_ACC int acc_wait_any(int count, int *queues) {
  int found = 0;
  while (found < count && queues[found] == acc_async_sync) found++;
  return found < count ? found : -1;
}
#define acc_async_wait acc_wait
#define acc_async_wait_all acc_wait_all

/* All files of a program share it. */
__attribute__((__weak__)) int acc_default_queue_ = 0;
KPAR_ACC int acc_get_default_async(void) { return acc_default_queue_; }
KPAR_ACC void acc_set_default_async(int queue) {
  acc_default_queue_ = queue == acc_async_default ? 0 : queue;
}

/* Memory. */

KPAR_ACC void *acc_malloc(size_t bytes) { return __builtin_malloc(bytes); }
KPAR_ACC void acc_free(void *data) { __builtin_free(data); }
KPAR_ACC void *acc_deviceptr(void *data) { return data; }
KPAR_ACC void *acc_hostptr(void *data) { return data; }
KPAR_ACC int acc_is_present(void *data, size_t bytes) { return (void)data, (void)bytes, 1; }
/* acc_map_data is missing, since one memory cannot have two addresses. */

#define KPAR_ACC_ENTER(name)                                                                       \
  KPAR_ACC void *name(void *data, size_t bytes) { return (void)bytes, data; }                      \
  KPAR_ACC void name##_async(void *data, size_t bytes, int queue) {                                \
    (void)data, (void)bytes, (void)queue;                                                          \
  }
#define KPAR_ACC_HINT(name)                                                                        \
  KPAR_ACC void name(void *data, size_t bytes) { (void)data, (void)bytes; }                        \
  KPAR_ACC void name##_async(void *data, size_t bytes, int queue) {                                \
    (void)data, (void)bytes, (void)queue;                                                          \
  }
#define KPAR_ACC_POINTER(name)                                                                     \
  KPAR_ACC void name(void **pointer) { (void)pointer; }                                            \
  KPAR_ACC void name##_async(void **pointer, int queue) { (void)pointer, (void)queue; }
#define KPAR_ACC_COPY(name)                                                                        \
  KPAR_ACC void name(void *to, const void *from, size_t bytes) {                                   \
    __builtin_memmove(to, from, bytes);                                                            \
  }                                                                                                \
  KPAR_ACC void name##_async(void *to, const void *from, size_t bytes, int queue) {                \
    (void)queue, name(to, from, bytes);                                                            \
  }

KPAR_ACC_ENTER(acc_copyin)
KPAR_ACC_ENTER(acc_create)
KPAR_ACC_HINT(acc_copyout)
KPAR_ACC_HINT(acc_copyout_finalize)
KPAR_ACC_HINT(acc_delete)
KPAR_ACC_HINT(acc_delete_finalize)
KPAR_ACC_HINT(acc_update_device)
KPAR_ACC_HINT(acc_update_self)
KPAR_ACC_POINTER(acc_attach)
KPAR_ACC_POINTER(acc_detach)
KPAR_ACC_POINTER(acc_detach_finalize)
KPAR_ACC_COPY(acc_memcpy_to_device)
KPAR_ACC_COPY(acc_memcpy_from_device)
KPAR_ACC_COPY(acc_memcpy_device)
#define acc_pcopyin acc_copyin
#define acc_present_or_copyin acc_copyin
#define acc_pcreate acc_create
#define acc_present_or_create acc_create

#undef KPAR_ACC
#undef KPAR_ACC_ENTER
#undef KPAR_ACC_HINT
#undef KPAR_ACC_POINTER
#undef KPAR_ACC_COPY

#endif
