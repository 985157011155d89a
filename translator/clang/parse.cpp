// Runs Clang over the preprocessed text, and makes its parser carry the directives into the tree.
//
// Clang meets a directive as `if ((void)(clause expression), ..., 0) {} else`, its carrier. So its
// expressions get their scopes and types, and its statement is the `else`.
#include "lowering.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace kpar {
namespace {

// Stands for `omp` and `acc`, since Clang keeps those words for itself.
const char *const openmp_alias = "_om";

// GCC's preprocessor leaves most of an embedded file in this form, which Clang lacks.
constexpr StringRef embed_start = "#embed \".\" __gnu__::__base64__(";
constexpr StringRef embed_alias = "#pragma _embed";

struct Parsing {
  struct unit &unit;
  WordNumbers word_numbers = WordNumbers();
};

void inject(Preprocessor &preprocessor, const struct directive &syntax, const vector<Token> &tokens,
            SourceLocation at) {
  vector<Token> carrier;
  auto add = [&](std::initializer_list<tok::TokenKind> kinds) {
    for (tok::TokenKind kind : kinds) {
      Token &token = carrier.emplace_back();
      token.startToken();
      token.setKind(kind);
      if (kind == tok::numeric_constant)
        preprocessor.CreateString("0", token, at, at);
      else
        token.setLocation(at);
      if (const char *keyword = tok::getKeywordSpelling(kind))
        token.setIdentifierInfo(preprocessor.getIdentifierInfo(keyword));
    }
  };
  add({tok::kw_if, tok::l_paren});
  EACH (span, syntax.expressions) {
    add({tok::l_paren, tok::kw_void, tok::r_paren, tok::l_paren});
    carrier.insert(carrier.end(), &tokens[span->begin], tokens.data() + span->end);
    add({tok::r_paren, tok::comma});
  }
  add({tok::numeric_constant, tok::r_paren, tok::l_brace, tok::r_brace, tok::kw_else});
  if (!governs_statement(syntax.kind)) add({tok::semi});
  auto stream = std::make_unique<Token[]>(carrier.size());
  std::copy(carrier.begin(), carrier.end(), stream.get());
  preprocessor.EnterTokenStream(std::move(stream), static_cast<unsigned>(carrier.size()), true,
                                false);
}

void add_word(Preprocessor &preprocessor, const Token &token, struct pragma *pragma) {
  *APPEND(pragma->words) = {keep(preprocessor.getSpelling(token)),
                            flat_offset(preprocessor.getSourceManager(), token.getLocation())};
}

vector<const char *> texts_of(const struct pragma *pragma) {
  vector<const char *> texts;
  EACH (word, pragma->words) texts.push_back(word->text);
  return texts;
}

class DirectiveHandler : public PragmaHandler {
public:
  explicit DirectiveHandler(Parsing &parsing) : PragmaHandler("kpar"), parsing(parsing) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    struct pragma *pragma = *APPEND(parsing.unit.pragmas) = NEW(struct pragma);
    vector<Token> tokens = read(preprocessor, pragma);
    size_t start = flat_offset(preprocessor.getSourceManager(), name.getLocation());
    pragma->line = line_at(&parsing.unit, start)->range;
    pragma->offset = tokens.empty() ? start : pragma->words.items[0].offset;
    const struct directive &syntax = pragma->syntax =
        directive_parse(texts_of(pragma).data(), tokens.size());
    if (syntax.error) {
      bool at_end = syntax.error_token >= tokens.size();
      error_at(&parsing.unit,
               at_end ? pragma->line.end : pragma->words.items[syntax.error_token].offset, "%s",
               syntax.error);
    } else if (syntax.kind != DIRECTIVE_FUNCTION) {
      inject(preprocessor, syntax, tokens, name.getLocation());
    }
  }

private:
  Parsing &parsing;

  // Macros expand in clause arguments only, so a macro called `name` or `team` does no harm.
  vector<Token> read(Preprocessor &preprocessor, struct pragma *pragma) {
    vector<Token> tokens;
    for (int depth = 0;;) {
      Token token;
      if (depth > 0)
        preprocessor.Lex(token);
      else
        preprocessor.LexUnexpandedToken(token);
      if (token.isOneOf(tok::eod, tok::eof)) return tokens;
      depth += token.is(tok::l_paren) - token.is(tok::r_paren);
      parsing.word_numbers[token.getLocation()] = tokens.size();
      tokens.push_back(token);
      add_word(preprocessor, token, pragma);
    }
  }
};

// Reads the user's OpenMP and OpenACC. An `atomic` among them also becomes a directive of kpar's.
class OpenMPHandler : public PragmaHandler {
public:
  explicit OpenMPHandler(struct unit &unit) : PragmaHandler(openmp_alias), unit(unit) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    struct line *line =
        line_at(&unit, flat_offset(preprocessor.getSourceManager(), name.getLocation()));
    if (line->kind != LINE_OPENMP && line->kind != LINE_OPENACC) return;
    // The host's preprocessor expands the macros only if the pragma is active.
    struct pragma *pragma = NEW(struct pragma);
    Token token;
    for (preprocessor.LexUnexpandedToken(token); !token.isOneOf(tok::eod, tok::eof);
         preprocessor.Lex(token))
      add_word(preprocessor, token, pragma);
    line->openmp = new omp_directive(omp_parse(line->kind == LINE_OPENMP ? OMP_OPENMP : OMP_OPENACC,
                                               texts_of(pragma).data(), pragma->words.count));
    if (!needs_carrier(line)) return;
    pragma->words.count = 1;
    pragma->is_borrowed = true;
    pragma->line = line->range;
    pragma->offset = pragma->words.items[0].offset;
    pragma->syntax = directive_parse(texts_of(pragma).data(), 1);
    *APPEND(unit.pragmas) = pragma;
    inject(preprocessor, pragma->syntax, {}, name.getLocation());
  }

private:
  struct unit &unit;

  // A statement needs one `atomic` at most. A read needs none: it is one load on every target.
  bool needs_carrier(const struct line *line) const {
    if (!is_openmp_atomic(line) || omp_find_clause(line->openmp, OMP_READ)) return false;
    line_list others = pragmas_before(&unit.source, line->next_code);
    EACH (other, others)
      if (after_words((*other)->words, "kpar atomic") ||
          (*other < line && is_openmp_atomic(*other)))
        return false;
    return true;
  }
};

// Gives the parser the bytes of an embedded file, with commas between them.
class EmbedHandler : public PragmaHandler {
public:
  EmbedHandler() : PragmaHandler(embed_alias.split(' ').second) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    vector<char> bytes = read(preprocessor);
    if (bytes.empty()) return;
    vector<Token> numbers(UCHAR_MAX + 1, name);
    for (size_t value = 0; value < numbers.size(); value++) {
      numbers[value].setKind(tok::numeric_constant);
      preprocessor.CreateString(std::to_string(value), numbers[value], name.getLocation(),
                                name.getLocation());
    }
    Token comma = name;
    comma.setKind(tok::comma);
    comma.setIdentifierInfo(nullptr);
    unsigned count = static_cast<unsigned>(2 * bytes.size() - 1);
    auto stream = std::make_unique<Token[]>(count);
    for (unsigned i = 0; i < count; i++)
      stream[i] = i % 2 ? comma : numbers[static_cast<unsigned char>(bytes[i / 2])];
    preprocessor.EnterTokenStream(std::move(stream), count, true, false);
  }

private:
  static vector<char> read(Preprocessor &preprocessor) {
    string encoded;
    Token token;
    for (preprocessor.Lex(token); !token.isOneOf(tok::eod, tok::eof); preprocessor.Lex(token))
      if (token.is(tok::string_literal))
        encoded += StringRef(preprocessor.getSpelling(token)).trim('"');
    vector<char> bytes;
    llvm::consumeError(llvm::decodeBase64(encoded, bytes));
    return bytes;
  }
};

class ErrorCollector : public DiagnosticConsumer {
public:
  explicit ErrorCollector(Parsing &parsing) : parsing(parsing) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error) return;
    SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    bool located = diagnostic.hasSourceManager() && diagnostic.getLocation().isValid();
    struct message error = {};
    error.offset =
        located ? flat_offset(diagnostic.getSourceManager(), diagnostic.getLocation()) : 0;
    error.text = keep(text);
    // After a fatal error the tree is incomplete, wherever it was.
    if (level == DiagnosticsEngine::Fatal || !located)
      report_add(&parsing.unit.report, error);
    else
      *APPEND(parsing.unit.parse_errors) = error;
  }

private:
  Parsing &parsing;
};

class Consumer : public ASTConsumer {
public:
  explicit Consumer(Parsing &parsing) : parsing(parsing) {}

  void HandleTranslationUnit(ASTContext &ast) override {
    struct unit &unit = parsing.unit;
    std::stable_sort(unit.parse_errors.items, unit.parse_errors.items + unit.parse_errors.count,
                     [](auto &a, auto &b) { return a.offset < b.offset; });
    unit.is_parsed = !ast.getDiagnostics().hasFatalErrorOccurred();
    if (unit.is_parsed) Lowering(unit, ast, parsing.word_numbers).run();
  }

  void HandleTagDeclDefinition(TagDecl *tag) override {
    if (auto *record = dyn_cast<RecordDecl>(tag)) adapt_record(record, parsing.unit);
  }

  // Thousands of functions, made of builtins that only their own compiler knows.
  bool shouldSkipFunctionBody(Decl *function) override {
    size_t at = flat_offset(function->getASTContext().getSourceManager(), function->getLocation());
    const struct line *line = source_line(&parsing.unit.source, at);
    return line->system && StringRef(line->file).ends_with("intrin.h");
  }

private:
  Parsing &parsing;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(Parsing &parsing) : parsing(parsing) {}

  bool BeginInvocation(CompilerInstance &compiler) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.SetMacroExpansionOnlyInDirectives();
    preprocessor.AddPragmaHandler(new DirectiveHandler(parsing));
    preprocessor.AddPragmaHandler(new OpenMPHandler(parsing.unit));
    preprocessor.AddPragmaHandler(new EmbedHandler());
    adapt_preprocessor(preprocessor, parsing.unit);
    return std::make_unique<Consumer>(parsing);
  }

private:
  Parsing &parsing;
};

vector<string> command_line(const struct semantics &host, const string &input) {
  vector<string> command = {"clang",
                            "-fsyntax-only",
                            "-undef",
                            "-nostdinc",
                            "-Wno-everything",
                            "-ferror-limit=0",
                            "-fno-spell-checking",
                            "-fno-caret-diagnostics",
                            "-fbracket-depth=1024"};
  llvm::append_range(command, dialect_options(host));
  command.insert(command.end(), {"-fno-trigraphs", "-x", "c", input});
  return command;
}

// Each byte costs Clang about a hundred, so a very large file stays unread.
bool is_readable_embed(StringRef text) {
  const size_t most_text = 8 << 20;
  return text.starts_with(embed_start) && text.take_front(most_text).contains(')');
}

// Clang would act on some vendors' hints, and fail on those that it places otherwise.
string text_for_clang(const struct source &source, const struct semantics &host) {
  string text(source.text, source.size);
  EACH (line, source.lines) {
    bool foreign =
        line->words &&
        (after_words(line->words, "clang loop") || after_words(line->words, "clang __debug") ||
         after_words(line->words, "GCC poison") || is_pragma_of_clang_alone(&host, line->words));
    if (line->kind == LINE_OPENMP || line->kind == LINE_OPENACC)
      text.replace(line->range.end - strlen(line->words), strlen(openmp_alias), openmp_alias);
    if (line->kind == LINE_OTHER && is_readable_embed(StringRef(text).substr(line->range.begin)))
      text.replace(line->range.begin, embed_start.size(),
                   embed_alias.str().append(embed_start.size() - embed_alias.size(), ' '));
    if (line->kind == LINE_HINT || foreign)
      text.replace(line->range.begin, line->range.end - line->range.begin,
                   line->range.end - line->range.begin, ' ');
  }
  return text;
}

void run_clang(struct unit &unit) {
  Parsing parsing = {unit};
  const string input = "/input.c";
  const struct semantics &host = file_semantics(unit);
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(input, 0,
                  llvm::MemoryBuffer::getMemBufferCopy(text_for_clang(unit.source, host)));
  auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), memory);
  tooling::ToolInvocation invocation(command_line(host, input), std::make_unique<Action>(parsing),
                                     files.get());
  ErrorCollector collector(parsing);
  invocation.setDiagnosticConsumer(&collector);
  invocation.run();
}

} // namespace
} // namespace kpar

void parse(struct unit *unit) {
  kpar::run_clang(*unit);
  if (!unit->is_parsed && !unit->report.errors)
    error_at(unit, 0, "Clang could not parse this file");
}
