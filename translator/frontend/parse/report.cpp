// Prints messages at the user's own lines and columns, which the preprocessor did not keep.
#include "report.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace kpar {
namespace {

struct Position {
  unsigned line;
  StringRef text;
  size_t column; // from 0, in bytes
};

bool is_name_part(char c) { return llvm::isAlnum(c) || c == '_' || c < 0; }

// The next place where `token` stands by itself.
size_t find_token(StringRef text, StringRef token, size_t from) {
  for (size_t at; (at = text.find(token, from)) != StringRef::npos; from = at + 1) {
    size_t end = at + token.size();
    bool joined =
        (at > 0 && is_name_part(text[at - 1])) || (end < text.size() && is_name_part(text[end]));
    if (!is_name_part(token[0]) || !joined) return at;
  }
  return StringRef::npos;
}

// The line, with those that continue it.
StringRef logical_line(StringRef text, unsigned number) {
  text.consume_front("\xEF\xBB\xBF");
  while (number-- > 1) text = text.split('\n').second;
  size_t end = text.find('\n');
  while (end != StringRef::npos && text.take_front(end).rtrim('\r').ends_with("\\"))
    end = text.find('\n', end + 1);
  return text.take_front(end);
}

string without_comments(StringRef text) {
  string code = text.str();
  LangOptions language;
  language.LineComment = true;
  Lexer lexer(SourceLocation(), language, code.data(), code.data(), code.data() + code.size());
  lexer.SetCommentRetentionState(true);
  string blanked = code;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    size_t end = static_cast<size_t>(lexer.getBufferLocation() - code.data());
    if (token.is(tok::comment))
      blanked.replace(end - token.getLength(), token.getLength(), token.getLength(), ' ');
  }
  return blanked;
}

// Looks for the same occurrence of the same token. One that a macro made is not there.
Position in_original(const Position &flat, StringRef original) {
  const string code = without_comments(original);
  StringRef token = flat.text.substr(flat.column).take_while(is_name_part);
  if (token.empty()) token = flat.text.substr(flat.column, 1);
  size_t at = StringRef(code).rtrim().size();
  if (!token.empty()) {
    at = find_token(code, token, 0);
    for (size_t seen = find_token(flat.text, token, 0); seen < flat.column && at != StringRef::npos;
         seen = find_token(flat.text, token, seen + 1))
      at = find_token(code, token, at + 1);
  }
  if (at == StringRef::npos) at = original.size() - original.ltrim().size();
  StringRef before = original.take_front(at);
  size_t start = before.rfind('\n') + 1;
  return {flat.line + static_cast<unsigned>(before.count('\n')),
          original.substr(start).split('\n').first.rtrim('\r'), at - start};
}

void print_caret(llvm::raw_ostream &out, Position position) {
  const size_t reach = 160;
  size_t start = position.column > reach ? position.column - reach / 2 : 0;
  StringRef shown = position.text.substr(start, reach + reach / 2);
  out << format("%5u | ", position.line) << shown << "\n      | ";
  for (char c : shown.take_front(position.column - start))
    if ((c & 0xC0) != 0x80) out << (c == '\t' ? '\t' : ' ');
  out << "^\n";
}

void print_line(llvm::raw_ostream &out, const struct source &source, const Report::Line &message) {
  const struct line *line = source_line(&source, message.offset);
  Position position = {
      line->number, StringRef(source.text + line->range.begin, line->range.end - line->range.begin),
      message.offset - line->range.begin};
  std::unique_ptr<llvm::MemoryBuffer> original;
  if (llvm::sys::fs::is_regular_file(line->file))
    if (auto read = llvm::MemoryBuffer::getFile(line->file)) original = std::move(*read);
  StringRef text = original ? logical_line(original->getBuffer(), line->number) : "";
  if (!text.trim().empty()) position = in_original(position, text);
  out << line->file << ":" << position.line << ":" << position.column + 1 << ": "
      << message.severity << ": " << message.text << "\n";
  print_caret(out, position);
}

} // namespace

void Report::add(Message message) {
  error_count += StringRef(message[0].severity) == "error";
  messages.insert({{message[0].offset, message[0].text}, message});
}

void Report::print(llvm::raw_ostream &out) const {
  const size_t most = 200;
  size_t printed = 0;
  for (const auto &[key, message] : messages) {
    if (printed++ == most) {
      out << "kpar: " << messages.size() - most << " more messages are not shown\n";
      return;
    }
    for (const Line &line : message) print_line(out, source, line);
  }
}

} // namespace kpar
