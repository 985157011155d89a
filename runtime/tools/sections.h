/* Sections: stretches of time that may overlap, and restart. */
#ifndef KPAR_TOOLS_SECTIONS_H
#define KPAR_TOOLS_SECTIONS_H

/* Stops the sections that are running. Needs the tools' lock. */
void kpar_sections_close(void);

#endif
