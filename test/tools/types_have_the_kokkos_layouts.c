// The sizes, offsets and enumerators that a tool built against Kokkos expects.
// RUN: %cc -fsyntax-only %s
#include <kpar.h>

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)
#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)

SIZE(kpar_space_handle, 64);
SIZE(kpar_device_info, 8);
SIZE(kpar_tool_settings, 256);
AT(kpar_tool_settings, requires_global_fencing, 0);
SIZE(kpar_tool_programming_interface, 256);
AT(kpar_tool_programming_interface, fence, 0);
SIZE(kpar_datum, 64);
SIZE(kpar_value_set, 16);
AT(kpar_value_set, values, 8);
SIZE(kpar_value_range, 200);
AT(kpar_value_range, upper, 64);
AT(kpar_value_range, step, 128);
AT(kpar_value_range, open_lower, 192);
AT(kpar_value_range, open_upper, 193);
SIZE(kpar_variable_info, 224);
AT(kpar_variable_info, category, 4);
AT(kpar_variable_info, quantity, 8);
AT(kpar_variable_info, candidates, 16);
AT(kpar_variable_info, tool_data, 216);
SIZE(kpar_value, 80);
AT(kpar_value, value, 8);
AT(kpar_value, info, 72);
SIZE(kpar_optimization_goal, 16);
AT(kpar_optimization_goal, goal, 8);

_Static_assert(KPAR_DOUBLE == 0 && KPAR_INT64 == 1 && KPAR_STRING == 2, "types");
_Static_assert(KPAR_CATEGORICAL == 0 && KPAR_ORDINAL == 1 && KPAR_INTERVAL == 2 && KPAR_RATIO == 3,
               "categories");
_Static_assert(KPAR_SET == 0 && KPAR_RANGE == 1 && KPAR_UNBOUNDED == 2, "quantities");
_Static_assert(KPAR_MINIMIZE == 0 && KPAR_MAXIMIZE == 1, "goals");
