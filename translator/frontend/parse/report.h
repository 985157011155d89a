// Messages are kept until the end, and printed in the order of the file.
#ifndef KPAR_FRONTEND_REPORT_H
#define KPAR_FRONTEND_REPORT_H

#include "../common.h"

namespace kpar {

class Report {
public:
  struct Line {
    const char *severity;
    size_t offset;
    string text;
  };
  using Message = vector<Line>; // an error or a warning, and its notes

  explicit Report(const struct source &source) : source(source) {}
  void add(Message message);
  size_t errors() const { return error_count; }
  void print(llvm::raw_ostream &out) const;

private:
  const struct source &source;
  std::map<std::pair<size_t, string>, Message> messages;
  size_t error_count = 0;
};

} // namespace kpar

#endif
