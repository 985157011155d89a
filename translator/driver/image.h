/* Turns a fat binary into C, so that it lies in the same object as the host code. */
#ifndef KPARCC_IMAGE_H
#define KPARCC_IMAGE_H

#include "base.h"

/* Defines the `kpar_image` that the translator declared. */
void append_image(Text *host_text, Text image);

#endif
