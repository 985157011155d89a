// kpar-translate: one preprocessed file in, host and device source out. kparcc runs it.
#include "parse/parse.h"
#include "translate.h"

extern "C" {
#include "../emit/emit.h"
}

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/thread.h>

namespace kpar {
namespace {

struct Command {
  Options options;
  bool clang_host = false;
  string input, host_out, device_out;
  vector<const char *> host_options; // of the compiler proper
};

bool refuse(const llvm::Twine &problem) {
  llvm::errs() << "kpar: error: " << problem << "\n";
  return false;
}

bool read_option(StringRef argument, Command &command) {
  if (argument == "--cuda")
    command.options.cuda = true;
  else if (argument == "--explain")
    command.options.explain = true;
  else if (argument == "--openmp")
    command.options.openmp = true;
  else if (argument == "--openmp=simd")
    command.options.openmp_simd = true;
  else if (argument.consume_front("--host="))
    command.clang_host = argument == "clang";
  else if (argument.consume_front("--host-out="))
    command.host_out = argument;
  else if (argument.consume_front("--device-out="))
    command.device_out = argument;
  else if (!argument.starts_with("--") && command.input.empty())
    command.input = argument;
  else
    return refuse("unknown option '" + argument + "'");
  return true;
}

bool read_command(ArrayRef<char *> arguments, Command &command) {
  for (; !arguments.empty() && StringRef(arguments[0]) != "--"; arguments = arguments.drop_front())
    if (!read_option(arguments[0], command)) return false;
  command.host_options.assign(arguments.begin(), arguments.end());
  command.options.warnings = !llvm::is_contained(command.host_options, StringRef("-w"));
  return !command.input.empty() || refuse("kpar-translate is a part of kparcc; run that instead");
}

bool write(const string &path, const char *text) {
  if (path.empty()) return true;
  llvm::Error failure = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
    out << text;
    return llvm::Error::success();
  });
  return !failure || refuse(llvm::toString(std::move(failure)));
}

// The last lines tell kparcc what to ask of nvcc. Under fast math the host flushes subnormals.
string device_text(const struct unit &unit, bool may_contract, bool flushes) {
  return emit_cuda(&unit) + string(may_contract ? "" : "// kpar: no contraction\n") +
         (flushes ? "// kpar: flush to zero\n" : "");
}

bool run(Command &command) {
  auto input = llvm::MemoryBuffer::getFile(command.input);
  if (!input) return refuse("cannot read " + command.input + ": " + input.getError().message());
  static struct unit unit;
  unit.source = source_read((*input)->getBufferStart(), (*input)->getBufferSize());
  unit.clang_host = command.clang_host;
  struct semantics host = semantics_read(&unit.source, command.clang_host,
                                         command.host_options.data(), command.host_options.size());
  if (const char *problem = semantics_problem(&host))
    return refuse(unit.source.main_file + string(": ") + problem);
  command.options.host = semantics_by_offset(&unit.source, host);

  Report report(unit.source);
  bool may_contract = false;
  parse(unit, command.options, report, [&](File &file) {
    translate(file);
    may_contract = file.device_may_contract;
  });
  report.print(llvm::errs());
  if (report.errors()) return false;

  EACH(kernel, unit.kernels) { place_barriers(*kernel); }
  if (command.options.explain) llvm::errs() << explain(&unit);
  return write(command.host_out, emit_host(&unit)) &&
         (!unit.has_device_code ||
          write(command.device_out, device_text(unit, may_contract, host.fast_math).c_str()));
}

} // namespace
} // namespace kpar

int main(int argc, char **argv) {
  kpar::Command command;
  if (!kpar::read_command({argv + 1, argv + argc}, command)) return 2;
  // Clang and the passes recurse over expressions, which generated code can make very deep.
  const std::optional<unsigned> stack_bytes = 1U << 30;
  bool translated = false;
  llvm::thread(stack_bytes, [&] { translated = kpar::run(command); }).join();
  return translated ? 0 : 1;
}
