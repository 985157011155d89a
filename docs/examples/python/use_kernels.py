"""Calls the kernels of ./kernels.so on NumPy arrays, and checks their results against NumPy's.

On a GPU, each call sends the elements that it uses, and fetches those that it changes.
"""

# mypy: disable-error-code="import"
import ctypes

import numpy as np

# With this type, ctypes refuses an array that C would misread, such as a slice with a step.
doubles = np.ctypeslib.ndpointer(np.float64, ndim=1, flags="C_CONTIGUOUS")

kernels = ctypes.CDLL("./kernels.so")
kernels.axpy.argtypes = [ctypes.c_long, ctypes.c_double, doubles, doubles]
kernels.axpy.restype = None
kernels.dot.argtypes = [ctypes.c_long, doubles, doubles]
kernels.dot.restype = ctypes.c_double

x = np.arange(100_000, dtype=np.float64)
y = np.ones_like(x)
wanted = y + 2 * x

kernels.axpy(len(x), 2.0, x, y)
assert np.array_equal(y, wanted)

total = kernels.dot(len(x), x, y)
assert np.isclose(total, x @ wanted)
print(f"x . y = {total:.0f}")
