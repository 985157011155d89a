// What the kernel `linked` needs from another file.
__constant__ int offset = 1;
__device__ int from_other_file(int x) { return x + 2; }
