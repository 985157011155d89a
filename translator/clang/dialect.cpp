// Makes Clang read the file as the host compiler does: by its options where it has them, and by
// hand for what only GCC has. language/semantics.c finds the settings.
#include "dialect.h"

#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ParsedAttr.h>
#include <llvm/Support/ConvertUTF.h>

#include <iconv.h>

namespace kpar {
namespace {

string standard_option(const struct semantics &host) {
  static const std::map<long, const char *> by_last_version = {
      {199409, "89"}, {199901, "99"}, {201112, "11"}, {201710, "17"}, {202311, "23"}};
  auto found = by_last_version.lower_bound(host.standard);
  return string(host.strict ? "-std=c" : "-std=gnu") +
         (found == by_last_version.end() ? "2y" : found->second);
}

// Clang drops the attributes that it does not know. Each of GCC's that
// changes a meaning stays in the tree as an annotation: this prefix, its name and its arguments.
constexpr StringRef annotation_prefix = "kpar host ";
// Clang has a `target` of its own, which it drops if an argument is GCC's alone.
const char *const target_spelling = "target_";

struct GccAttributes : ParsedAttrInfo {
  GccAttributes() {
    OptArgs = 15;
    for (const char *name :
         {"optimize", "scalar_storage_order", "gcc_struct", "hardbool", "copy", target_spelling}) {
      spellings.push_back({AttributeCommonInfo::AS_GNU, name});
      spellings.push_back({AttributeCommonInfo::AS_C23, format("gnu::%s", name)});
    }
    Spellings = spellings;
  }

  // The arguments come from the text, since Clang skips those of a [[...]] attribute like this.
  AttrHandling handleDeclAttribute(Sema &, Decl *declaration,
                                   const ParsedAttr &attribute) const override {
    ASTContext &ast = declaration->getASTContext();
    const SourceManager &sources = ast.getSourceManager();
    StringRef rest = sources.getBufferData(sources.getMainFileID())
                         .substr(flat_offset(sources, attribute.getLoc()));
    rest = rest.drop_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == ':'; }).ltrim();
    StringRef name = attribute.getAttrName()->getName().trim('_');
    StringRef arguments = rest.starts_with("(") ? rest.split(')').first : "";
    declaration->addAttr(AnnotateAttr::CreateImplicit(
        ast, (annotation_prefix + name + arguments).str(), nullptr, 0));
    return AttributeApplied;
  }

  vector<Spelling> spellings;
};

const ParsedAttrInfoRegistry::Add<GccAttributes> gcc_attributes("gcc", "attributes of GCC's");

void add_gcc_keywords(IdentifierTable &words) {
  words.get("_Float32", tok::kw_float);
  for (const char *name : {"_Float64", "_Float32x"}) words.get(name, tok::kw_double);
  for (const char *name : {"_Float64x", "_Float128", "__float80"})
    words.get(name, tok::kw___float128);
}

std::optional<string> encode(string utf8, const char *charset) {
  iconv_t converter = iconv_open(charset, "UTF-8");
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  string encoded(4 * utf8.size() + 8, '\0');
  char *from = utf8.data(), *to = encoded.data();
  size_t unread = utf8.size(), room = encoded.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv(converter, nullptr, nullptr, &to, &room);
  iconv_close(converter);
  if (unread) return std::nullopt;
  return encoded.substr(0, encoded.size() - room);
}

// Takes the characters beyond ASCII that a literal's text begins with, as UTF-8.
string take_extended_characters(StringRef &text) {
  string utf8;
  while (!text.empty()) {
    size_t digits = text.starts_with("\\u") ? 4 : text.starts_with("\\U") ? 8 : 0;
    unsigned code = 0;
    char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *end = bytes;
    if (!llvm::isASCII(text[0])) {
      utf8 += text[0];
      text = text.drop_front();
    } else if (digits && !text.substr(2, digits).getAsInteger(16, code) &&
               llvm::ConvertCodePointToUTF8(code, end)) {
      utf8.append(bytes, end);
      text = text.substr(2 + digits);
    } else {
      break;
    }
  }
  return utf8;
}

// A literal's spelling, with octal escapes for the bytes of its characters beyond ASCII.
string respell(StringRef literal, const char *charset) {
  string spelling;
  while (!literal.empty()) {
    string utf8 = take_extended_characters(literal);
    for (char byte : utf8.empty() ? utf8 : encode(utf8, charset).value_or(utf8))
      spelling += format("\\%03o", static_cast<unsigned char>(byte));
    size_t plain = literal.starts_with("\\") ? 2 : 1;
    spelling += literal.take_front(plain);
    literal = literal.substr(plain);
  }
  return spelling;
}

// The length of the `(a, b` of an old-style definition `f(a, b) int a, b; {`, or 0.
size_t old_style_parameters(StringRef text) {
  StringRef rest = text.drop_front().drop_while(
      [](char c) { return llvm::isAlnum(c) || llvm::isSpace(c) || c == '_' || c == ','; });
  size_t length = text.size() - rest.size();
  if (!rest.consume_front(")") || (rest = rest.ltrim()).empty()) return 0;
  return llvm::isAlpha(rest[0]) || rest[0] == '_' || rest[0] == '#' ? length : 0;
}

// Sees each token on its way to Clang's parser, and may change it or the parser's settings. Tokens
// keep their places in the text.
class TokenFilter {
public:
  TokenFilter(Preprocessor &preprocessor, const semantics_timeline &host)
      : preprocessor(preprocessor), host(host),
        language(const_cast<LangOptions &>(preprocessor.getLangOpts())), is_c23(language.C23) {}

  void operator()(const Token &seen) {
    Token &token = const_cast<Token &>(seen);
    size_t offset = flat_offset(preprocessor.getSourceManager(), token.getLocation());
    const struct semantics *now = semantics_at(&host, offset);
    // `#pragma GCC optimize` can change these in the middle of a file.
    language.ShortEnums = now->short_enums;
    language.SinglePrecisionConstants = now->single_constants;
    if (now->charset && token.isOneOf(tok::string_literal, tok::char_constant))
      encode_literal(token, now->charset);
    rename_target(token);
    if (is_c23) admit_old_style(token, offset);
    previous = token.getKind();
  }

private:
  Preprocessor &preprocessor;
  const semantics_timeline &host;
  LangOptions &language;
  const bool is_c23;
  tok::TokenKind previous = tok::unknown;
  int braces = 0, attribute_depth = 0; // the second counts `__attribute__` and its brackets
  size_t old_style_end = 0;

  void rename_target(Token &token) {
    if (token.is(tok::identifier) && (attribute_depth == 3 || previous == tok::coloncolon) &&
        token.getIdentifierInfo()->getName().trim('_') == "target")
      token.setIdentifierInfo(preprocessor.getIdentifierInfo(target_spelling));
    if (token.is(tok::kw___attribute)) attribute_depth = 1;
    if (attribute_depth && token.is(tok::l_paren)) attribute_depth++;
    if (attribute_depth && token.is(tok::r_paren) && --attribute_depth == 1) attribute_depth = 0;
  }

  // GCC still takes old-style definitions in C23, so Clang reads their parameters as C17.
  void admit_old_style(const Token &token, size_t offset) {
    braces += token.is(tok::l_brace) - token.is(tok::r_brace);
    if (!braces && previous == tok::identifier && token.is(tok::l_paren) && offset) {
      const SourceManager &sources = preprocessor.getSourceManager();
      StringRef text = sources.getBufferData(sources.getMainFileID()).substr(offset);
      if (size_t length = old_style_parameters(text)) old_style_end = offset + length;
    }
    language.C23 = !old_style_end || offset > old_style_end || braces;
  }

  // Clang encodes only as UTF-8. This way sizes, case labels and tables all get the host's values.
  static void encode_literal(Token &token, const char *charset) {
    if (!token.getLiteralData()) return;
    string spelling = respell({token.getLiteralData(), token.getLength()}, charset);
    token.setLiteralData(keep(spelling));
    token.setLength(static_cast<unsigned>(spelling.size()));
  }
};

// Whether the word `signed` is in the type, or in a typedef behind it.
bool says_signed(const TypeSourceInfo *written) {
  TypeLoc type = written->getTypeLoc();
  if (auto named = type.getUnqualifiedLoc().getAsAdjusted<TypedefTypeLoc>())
    return says_signed(named.getTypePtr()->getDecl()->getTypeSourceInfo());
  auto builtin = type.getUnqualifiedLoc().getAsAdjusted<BuiltinTypeLoc>();
  return builtin && (builtin.getTypePtr()->getKind() == BuiltinType::SChar ||
                     builtin.getWrittenSignSpec() == TypeSpecifierSign::Signed);
}

} // namespace

vector<string> dialect_options(const struct semantics &host) {
  vector<string> options = {standard_option(host),
                            host.unsigned_char ? "-funsigned-char" : "-fsigned-char",
                            host.no_gnu_keywords ? "-fno-gnu-keywords" : "-fgnu-keywords"};
  const std::pair<bool, const char *> switches[] = {
      {host.gnu_inline, "-fgnu89-inline"},
      {host.ms_extensions, "-fms-extensions"},
      {host.short_wchar, "-fshort-wchar"},
      {host.short_enums, "-fshort-enums"},
      {host.ms_bitfields, "-mms-bitfields"},
      {host.long_double_bytes == 8, "-mlong-double-64"},
      {host.wraps, "-fwrapv"}};
  for (auto [is_set, option] : switches)
    if (is_set) options.push_back(option);
  EACH (option, host.clang_options) {
    options.insert(options.end(), {"-Xclang", *option});
  }
  return options;
}

void adapt_preprocessor(Preprocessor &preprocessor, const struct unit &unit) {
  if (unit.clang_host) return;
  add_gcc_keywords(preprocessor.getIdentifierTable());
  preprocessor.setTokenWatcher(TokenFilter(preprocessor, unit.semantics));
}

void adapt_record(RecordDecl *record, const struct unit &unit) {
  ASTContext &ast = record->getASTContext();
  const struct semantics *host =
      semantics_at(&unit.semantics, flat_offset(ast.getSourceManager(), record->getEndLoc()));
  if (host->pack_struct) record->addAttr(PackedAttr::CreateImplicit(ast));
  if (!host->unsigned_bitfields) return;
  for (FieldDecl *field : record->fields()) {
    QualType type = field->getType();
    if (field->isBitField() && type->isBuiltinType() && type->isSignedIntegerType() &&
        !says_signed(field->getTypeSourceInfo()))
      field->setType(
          ast.getQualifiedType(ast.getCorrespondingUnsignedType(type), type.getQualifiers()));
  }
}

struct semantics semantics_of(const struct unit &unit, const Decl *declaration) {
  size_t end =
      flat_offset(declaration->getASTContext().getSourceManager(), declaration->getEndLoc());
  struct semantics found = *semantics_at(&unit.semantics, end);
  for (const auto *annotation : declaration->specific_attrs<AnnotateAttr>())
    if (StringRef words = annotation->getAnnotation(); words.consume_front(annotation_prefix))
      semantics_add_attribute(&found, words.str().c_str());
  // Clang 22 has a gcc_struct of its own, which leaves no annotation.
  if (isa<RecordDecl>(declaration))
    for (const Attr *attribute : declaration->attrs())
      semantics_add_attribute(&found, attribute->getSpelling());
  return found;
}

bool keeps_ascii(const struct semantics &host) {
  string ascii;
  for (char c = '\a'; c <= '~'; c++)
    if (llvm::isPrint(c) || llvm::isSpace(c)) ascii += c;
  return !host.charset || encode(ascii, host.charset) == ascii;
}

} // namespace kpar
