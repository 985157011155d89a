// The rules for a scan's body that need to know what memory it reaches.
#ifndef KPAR_FRONTEND_SCANS_H
#define KPAR_FRONTEND_SCANS_H

#include "reach.h"

namespace kpar {

void check_scan(const File &file, const Nest &scan, const Reach &reach);

} // namespace kpar

#endif
