// Runs Clang over the preprocessed text, and makes its parser carry the directives into the tree.
#include "parse.h"

#include "dialect.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace kpar {
namespace {

// Stands for `omp` and `acc`, since Clang keeps those words for itself.
const char *const openmp_alias = "_om";

struct Parsing {
  struct unit &unit;
  const Options &options;
  Report &report;
  const std::function<void(File &)> &translate;
  std::deque<Directive> directives = {};
  OpenMPDirectives openmp = {};
  vector<Report::Message> errors = {};
  bool finished = false;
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
  EACH(span, syntax.expressions) {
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

void add_word(Preprocessor &preprocessor, const Token &token, Directive &directive) {
  directive.words.push_back({preprocessor.getSpelling(token),
                             flat_offset(preprocessor.getSourceManager(), token.getLocation()),
                             token.getLocation()});
}

vector<const char *> texts_of(const Directive &directive) {
  vector<const char *> texts;
  for (const Directive::Word &word : directive.words) texts.push_back(keep(word.text));
  return texts;
}

class DirectiveHandler : public PragmaHandler {
public:
  explicit DirectiveHandler(Parsing &parsing) : PragmaHandler("kpar"), parsing(parsing) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    Directive &directive = parsing.directives.emplace_back();
    vector<Token> tokens = read(preprocessor, directive);
    size_t start = flat_offset(preprocessor.getSourceManager(), name.getLocation());
    directive.line = source_line(&parsing.unit.source, start)->range;
    directive.offset = tokens.empty() ? start : directive.words[0].offset;
    directive.syntax = directive_parse(texts_of(directive).data(), tokens.size());
    const struct directive &syntax = directive.syntax;
    if (syntax.error) {
      bool at_end = syntax.error_token >= tokens.size();
      parsing.report.add(
          {{"error", at_end ? directive.line.end : directive.words[syntax.error_token].offset,
            syntax.error}});
    } else if (syntax.kind != DIRECTIVE_FUNCTION) {
      inject(preprocessor, syntax, tokens, name.getLocation());
    }
  }

private:
  Parsing &parsing;

  // Macros expand in clause arguments only, so a macro called `name` or `team` does no harm.
  static vector<Token> read(Preprocessor &preprocessor, Directive &directive) {
    vector<Token> tokens;
    for (int depth = 0;;) {
      Token token;
      if (depth > 0)
        preprocessor.Lex(token);
      else
        preprocessor.LexUnexpandedToken(token);
      if (token.isOneOf(tok::eod, tok::eof)) return tokens;
      depth += token.is(tok::l_paren) - token.is(tok::r_paren);
      tokens.push_back(token);
      add_word(preprocessor, token, directive);
    }
  }
};

// Reads the user's OpenMP and OpenACC. An `atomic` among them also becomes a directive of kpar's.
class OpenMPHandler : public PragmaHandler {
public:
  explicit OpenMPHandler(Parsing &parsing) : PragmaHandler(openmp_alias), parsing(parsing) {}

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &name) override {
    size_t start = flat_offset(preprocessor.getSourceManager(), name.getLocation());
    const struct line *line = source_line(&parsing.unit.source, start);
    if (line->kind != LINE_OPENMP && line->kind != LINE_OPENACC) return;
    // The host's preprocessor expands the macros only if the pragma is active.
    Directive directive;
    Token token;
    for (preprocessor.LexUnexpandedToken(token); !token.isOneOf(tok::eod, tok::eof);
         preprocessor.Lex(token))
      add_word(preprocessor, token, directive);
    const omp_directive &parsed = parsing.openmp[line] =
        omp_parse(line->kind == LINE_OPENMP ? OMP_OPENMP : OMP_OPENACC, texts_of(directive).data(),
                  directive.words.size());
    if (!needs_carrier(line, parsed)) return;
    directive.words.resize(1);
    directive.borrowed = true;
    directive.line = line->range;
    directive.offset = directive.words[0].offset;
    directive.syntax = directive_parse(texts_of(directive).data(), 1);
    inject(preprocessor, parsing.directives.emplace_back(directive).syntax, {}, name.getLocation());
  }

private:
  Parsing &parsing;

  // A statement needs one `atomic` at most. A read needs none: it is one load on every target.
  bool needs_carrier(const struct line *line, const omp_directive &parsed) const {
    if (parsed.constructs != OMP_SET(OMP_ATOMIC) || omp_find_clause(&parsed, OMP_READ))
      return false;
    return llvm::none_of(pragmas_before(parsing.unit.source, line->next_code), [&](auto *other) {
      auto earlier = other < line ? parsing.openmp.find(other) : parsing.openmp.end();
      return after_words(other->words, "kpar atomic") ||
             (earlier != parsing.openmp.end() && earlier->second.constructs == OMP_SET(OMP_ATOMIC));
    });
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
    Report::Message message = {
        {"error",
         located ? flat_offset(diagnostic.getSourceManager(), diagnostic.getLocation()) : 0,
         text.str().str()}};
    // After a fatal error the tree is incomplete, wherever it was.
    if (level == DiagnosticsEngine::Fatal || !located)
      parsing.report.add(message);
    else
      parsing.errors.push_back(message);
  }

private:
  Parsing &parsing;
};

class Consumer : public ASTConsumer {
public:
  explicit Consumer(Parsing &parsing) : parsing(parsing) {}

  void HandleTranslationUnit(ASTContext &ast) override {
    llvm::sort(parsing.errors, [](auto &a, auto &b) { return a[0].offset < b[0].offset; });
    File file = {ast,
                 parsing.options,
                 parsing.unit,
                 parsing.report,
                 parsing.directives,
                 parsing.openmp,
                 parsing.errors};
    if (!ast.getDiagnostics().hasFatalErrorOccurred()) parsing.translate(file);
    parsing.finished = true;
  }

  void HandleTagDeclDefinition(TagDecl *tag) override {
    if (auto *record = dyn_cast<RecordDecl>(tag)) adapt_record(record, parsing.options);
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
    preprocessor.AddPragmaHandler(new OpenMPHandler(parsing));
    adapt_preprocessor(preprocessor, parsing.options);
    return std::make_unique<Consumer>(parsing);
  }

private:
  Parsing &parsing;
};

vector<string> command_line(const Options &options, const string &input) {
  vector<string> command = {"clang",
                            "-fsyntax-only",
                            "-undef",
                            "-nostdinc",
                            "-Wno-everything",
                            "-ferror-limit=0",
                            "-fno-spell-checking",
                            "-fno-caret-diagnostics",
                            "-fbracket-depth=1024"};
  llvm::append_range(command, dialect_options(options.semantics()));
  command.insert(command.end(), {"-fno-trigraphs", "-x", "c", input});
  return command;
}

// Clang would act on some vendors' hints, and fail on those that it places otherwise.
string text_for_clang(const struct source &source, const struct semantics &host) {
  string text(source.text, source.size);
  EACH(line, source.lines) {
    bool foreign =
        line->words &&
        (after_words(line->words, "clang loop") || after_words(line->words, "clang __debug") ||
         after_words(line->words, "GCC poison") || is_pragma_of_clang_alone(&host, line->words));
    if (line->kind == LINE_OPENMP || line->kind == LINE_OPENACC)
      text.replace(line->range.end - strlen(line->words), strlen(openmp_alias), openmp_alias);
    if (line->kind == LINE_HINT || foreign)
      text.replace(line->range.begin, line->range.end - line->range.begin,
                   line->range.end - line->range.begin, ' ');
  }
  return text;
}

} // namespace

void parse(struct unit &unit, const Options &options, Report &report,
           const std::function<void(File &)> &translate) {
  Parsing parsing = {unit, options, report, translate};
  const string input = "/input.c";
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(
      input, 0,
      llvm::MemoryBuffer::getMemBufferCopy(text_for_clang(unit.source, options.semantics())));
  auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), memory);
  tooling::ToolInvocation invocation(command_line(options, input),
                                     std::make_unique<Action>(parsing), files.get());
  ErrorCollector collector(parsing);
  invocation.setDiagnosticConsumer(&collector);
  invocation.run();
  if (!parsing.finished && !report.errors())
    report.add({{"error", 0, "Clang could not parse this file"}});
}

} // namespace kpar
