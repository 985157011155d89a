/* The tuner, as a client of the tools. */
#ifndef KPAR_TUNER_TUNER_H
#define KPAR_TUNER_TUNER_H

#include "tools/clients.h"

kpar_connector kpar_tuner_connect;

#endif
