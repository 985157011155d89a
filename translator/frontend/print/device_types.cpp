// C types as C++ for the device, with the same layout.
#include "device_types.h"

namespace kpar {

string device_identifier(StringRef name) {
  string identifier;
  for (char c : name) {
    if (llvm::isAlnum(c) || c == '_')
      identifier += c;
    else
      identifier += "_" + llvm::utohexstr(static_cast<unsigned char>(c));
  }
  return identifier + "_";
}

string DeviceTypes::member(const FieldDecl *field) {
  return field->getName().empty() ? "kpar_member" + to_string(field->getFieldIndex())
                                  : device_identifier(field->getName());
}

static const char *builtin_name(const BuiltinType *type) {
  switch (type->getKind()) {
  case BuiltinType::Void: return "void";
  case BuiltinType::Bool: return "bool";
  case BuiltinType::Char_S:
  case BuiltinType::SChar: return "signed char";
  case BuiltinType::Char_U:
  case BuiltinType::UChar: return "unsigned char";
  case BuiltinType::Short: return "short";
  case BuiltinType::UShort: return "unsigned short";
  case BuiltinType::Int: return "int";
  case BuiltinType::UInt: return "unsigned";
  case BuiltinType::Long: return "long";
  case BuiltinType::ULong: return "unsigned long";
  case BuiltinType::LongLong: return "long long";
  case BuiltinType::ULongLong: return "unsigned long long";
  case BuiltinType::Int128: return "__int128";
  case BuiltinType::UInt128: return "unsigned __int128";
  case BuiltinType::Float: return "float";
  case BuiltinType::Double: return "double";
  default: return nullptr;
  }
}

bool DeviceTypes::is_supported(QualType type) const {
  type = type.getCanonicalType();
  if (const auto *builtin = dyn_cast<BuiltinType>(type)) return builtin_name(builtin);
  if (const auto *complex = dyn_cast<ComplexType>(type))
    return complex->getElementType()->isRealFloatingType() &&
           is_supported(complex->getElementType());
  if (const auto *atomic = dyn_cast<AtomicType>(type))
    return atomic->getValueType()->isScalarType() && !atomic->getValueType()->isAnyComplexType() &&
           file.size_of(type) <= 8;
  if (type->isArrayType()) return is_supported(file.ast.getBaseElementType(type));
  return type->isPointerType() || type->isRecordType() || type->isEnumeralType();
}

Printed DeviceTypes::values_name(QualType element, size_t count) {
  return "kpar::values<" + value_name(element) + ", " + to_string(count) + ">";
}

void DeviceTypes::define_pointee(QualType type) {
  if (type->isPointerType()) define(type->getPointeeType());
}

Printed DeviceTypes::spell(QualType type, bool complete) {
  type = type.getCanonicalType();
  if (const ArrayType *array = file.ast.getAsArrayType(type)) {
    string element = name(array->getElementType());
    const auto *fixed = dyn_cast<ConstantArrayType>(array);
    return fixed ? "kpar::array<" + element + ", " +
                       to_string(std::max<uint64_t>(fixed->getZExtSize(), 1)) + ">"
                 : element;
  }
  // C++ cannot copy a volatile struct.
  bool is_volatile = type.isVolatileQualified() && (type->isRealType() || type->isPointerType());
  return unqualified(type, complete) + (is_volatile ? " volatile" : "");
}

Printed DeviceTypes::unqualified(QualType type, bool complete) {
  if (type->isFunctionType()) return "void";
  if (type->isPointerType()) {
    string target = spell(type->getPointeeType(), false);
    return target + (target.back() == '*' ? "*" : " *");
  }
  if (!is_supported(type))
    return "kpar::opaque<" + to_string(file.size_of(type)) + ", " +
           to_string(file.ast.getTypeAlign(type) / 8) + ">";
  if (const auto *enumeration = dyn_cast<EnumType>(type))
    return enumeration->getDecl()->isComplete() ? name(enumeration->getDecl()->getIntegerType())
                                                : "unsigned";
  if (const auto *atomic = dyn_cast<AtomicType>(type)) return name(atomic->getValueType());
  if (const auto *complex = dyn_cast<ComplexType>(type))
    return "kpar::complex<" + name(complex->getElementType()) + ">";
  if (const RecordDecl *record = type->getAsRecordDecl()) return record_name(record, complete);
  return builtin_name(cast<BuiltinType>(type));
}

Printed DeviceTypes::record_name(const RecordDecl *record, bool complete) {
  string name = names.lookup(record);
  if (name.empty()) {
    const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl();
    StringRef own = alias ? alias->getName() : record->getName();
    name = names[record] =
        device_identifier(own.empty() ? "unnamed" : own) + "t" + to_string(names.size());
    text += (record->isUnion() ? "union " : "struct ") + name + ";\n";
  }
  if (complete && record->isCompleteDefinition() && !record->isInvalidDecl() &&
      defined.insert(record))
    define_record(record, name);
  return name;
}

// Members that fill the bits from `begin` to `end`.
static string gap(uint64_t begin, uint64_t end) {
  auto bits = [](uint64_t count) {
    return count ? "unsigned char : " + to_string(count) + ";\n" : "";
  };
  if (end <= begin) return "";
  uint64_t whole = std::min(end, llvm::alignTo(begin, 8)), bytes = (end - whole) / 8;
  return bits(whole - begin) +
         (bytes ? "char kpar_gap" + to_string(whole) + "[" + to_string(bytes) + "];\n" : "") +
         bits((end - whole) % 8);
}

// A packed record has every gap spelled out, so that only `packed` itself must mean the same.
Printed DeviceTypes::members(const RecordDecl *record, bool packed) {
  const ASTContext &ast = file.ast;
  string list;
  uint64_t end = 0;
  for (const FieldDecl *field : record->fields()) {
    if (packed && field->isUnnamedBitField()) continue;
    uint64_t at = ast.getFieldOffset(field);
    QualType type = field->getType().getCanonicalType();
    if (packed) list += gap(end, at);
    bool empty = type->isArrayType() && !file.size_of(type);
    auto alignment = static_cast<size_t>(ast.getDeclAlign(field).getQuantity());
    if (!packed && !field->isBitField() && alignment > ast.getTypeAlign(type) / 8)
      list += "alignas(" + to_string(alignment) + ") ";
    list += name(empty ? ast.getAsArrayType(type)->getElementType() : type) + " " +
            (field->isUnnamedBitField() ? "" : member(field));
    list += field->isBitField() ? " : " + to_string(field->getBitWidthValue(ast)) + ";\n"
            : empty             ? "[0];\n"
                                : ";\n";
    if (!record->isUnion())
      end = at + (field->isBitField() ? field->getBitWidthValue(ast) : file.size_of(type) * 8);
  }
  // The last bit-field of an ms_struct takes the whole of its type.
  if (record->isMsStruct(ast)) list += gap(end, file.size_of(ast.getRecordType(record)) * 8);
  return record->field_empty() ? "char kpar_nothing[0];\n" : list;
}

void DeviceTypes::define_record(const RecordDecl *record, const string &name) {
  const ASTContext &ast = file.ast;
  const ASTRecordLayout &layout = ast.getASTRecordLayout(record);
  auto alignment = static_cast<uint64_t>(layout.getAlignment().getQuantity());
  bool packed =
      record->hasAttr<PackedAttr>() || record->hasAttr<MaxFieldAlignmentAttr>() ||
      record->isMsStruct(ast) || llvm::any_of(record->fields(), [&](const FieldDecl *field) {
        uint64_t natural = ast.getTypeAlign(field->getType().getCanonicalType());
        return field->hasAttr<PackedAttr>() ||
               (field->isBitField()
                    ? field->hasAttr<AlignedAttr>() || ast.getTypeAlign(field->getType()) != natural
                    : ast.getFieldOffset(field) % natural || natural > alignment * 8);
      });
  string list = members(record, packed);
  text += string(record->isUnion() ? "union" : "struct") + " __attribute__((" +
          (packed ? "packed, " : "") + "aligned(" + to_string(alignment) + "))) " + name + " {\n" +
          list + "};\n";
  text += "static_assert(sizeof(" + name + ") == " + to_string(layout.getSize().getQuantity());
  for (const FieldDecl *field : record->fields())
    if (!field->isBitField())
      text += " && __builtin_offsetof(" + name + ", " + member(field) +
              ") == " + to_string(ast.getFieldOffset(field) / 8);
  text += ", \"the host's layout\");\n\n";
}

// Whether a block round the kernel declares it, and no nearer one takes its name.
static bool is_in_scope(const File &file, const NamedDecl *type, const Nest &kernel) {
  const ParentMap &parents = file.parents(kernel.function);
  for (const Stmt *block = kernel.directive.carrier; (block = parents.getParent(block));) {
    bool hidden = false;
    for (const Stmt *child : block->children()) {
      const auto *declarations = dyn_cast_or_null<DeclStmt>(child);
      if (!declarations || file.offset(child) >= kernel.range.begin) continue;
      if (llvm::is_contained(declarations->decls(), type)) return true;
      hidden |= llvm::any_of(declarations->decls(), [&](const Decl *other) {
        return isa<NamedDecl>(other) && cast<NamedDecl>(other)->getName() == type->getName();
      });
    }
    if (hidden) return false;
  }
  return false;
}

void DeviceTypes::add_layouts(layout_list &layouts, const Nest *kernel) {
  for (const RecordDecl *record : defined) {
    const TypedefNameDecl *alias = record->getTypedefNameForAnonDecl();
    const DeclContext *function = record->getParentFunctionOrMethod();
    const NamedDecl *named = alias ? cast<NamedDecl>(alias) : record;
    bool nameable = kernel ? is_in_scope(file, named, *kernel) : !function;
    if (!nameable || (!alias && record->getName().empty()) || !file.offset(record) ||
        !asserted.insert(record).second)
      continue;
    string type = alias ? alias->getName().str()
                        : (record->isUnion() ? "union " : "struct ") + record->getName().str();
    *APPEND(layouts) = {keep("sizeof(" + type + ")"), file.size_of(file.ast.getRecordType(record))};
    for (const FieldDecl *field : record->fields())
      if (!field->isBitField() && !field->getName().empty())
        *APPEND(layouts) = {
            keep("__builtin_offsetof(" + type + ", " + field->getName().str() + ")"),
            file.ast.getFieldOffset(field) / 8};
  }
}

} // namespace kpar
