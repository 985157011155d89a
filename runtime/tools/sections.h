/* Sections: stretches of time that may overlap, and restart. */
#ifndef KPAR_TOOLS_SECTIONS_H
#define KPAR_TOOLS_SECTIONS_H

#include <stdint.h>

uint32_t kpar_sections_add(const char *name);

/* Stops the sections that are running. Needs the tools' lock. */
void kpar_sections_close(void);

#endif
