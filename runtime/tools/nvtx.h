/* Shows kernels and marks to NVIDIA's profilers. */
#ifndef KPAR_TOOLS_NVTX_H
#define KPAR_TOOLS_NVTX_H

#include "tools/clients.h"

kpar_connector kpar_nvtx_connect;

#endif
