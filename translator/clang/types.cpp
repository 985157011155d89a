// Types, and the hidden variables that hold the sizes of variable-length arrays.
#include "lowering.h"

namespace kpar {

static const char *basic_name(const BuiltinType *type) {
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

void Lowering::describe_number(struct type *made, QualType type) {
  if (const auto *enumeration = type->getAs<EnumType>()) {
    made->is_enum = true;
    type = enumeration->getDecl()->isComplete() ? enumeration->getDecl()->getIntegerType()
                                                : ast.UnsignedIntTy;
  }
  if (const auto *builtin = type->getAs<BuiltinType>()) made->basic = basic_name(builtin);
  made->kind = type->isVoidType()                                      ? TYPE_VOID
               : type->isBooleanType()                                 ? TYPE_BOOL
               : type->isRealFloatingType()                            ? TYPE_REAL
               : type->isIntegerType() && ast.getIntWidth(type) <= 128 ? TYPE_INTEGER
                                                                       : TYPE_OTHER;
  if (!is_integer(made)) return;
  made->bits = ast.getIntWidth(type);
  made->is_signed = type->isSignedIntegerType();
  made->is_char = type->isCharType() && !made->is_enum;
}

void Lowering::describe(struct type *made, QualType type) {
  if (const ArrayType *array = ast.getAsArrayType(type)) {
    made->kind = TYPE_ARRAY;
    made->element = type_of(array->getElementType());
    if (const auto *fixed = dyn_cast<ConstantArrayType>(array)) made->count = fixed->getZExtSize();
    if (const auto *open = dyn_cast<VariableArrayType>(array)) made->extent = extent_of(open);
  } else if (type->isPointerType() || type->isNullPtrType()) {
    made->kind = TYPE_POINTER;
    made->element = type_of(type->isPointerType() ? type->getPointeeType() : ast.VoidTy);
  } else if (const auto *complex = type->getAs<ComplexType>()) {
    made->kind = TYPE_COMPLEX;
    made->element = type_of(complex->getElementType());
  } else if (const RecordDecl *record = type->getAsRecordDecl()) {
    made->kind = TYPE_RECORD;
    made->record = record_of(record);
  } else if (type->isFunctionType()) {
    made->kind = TYPE_FUNCTION;
  } else {
    describe_number(made, type);
  }
}

// C calls `float a[n]` variable even if n is a `const int` of known value. Null for any other type.
static QualType with_fixed_length(ASTContext &ast, QualType type) {
  const VariableArrayType *array =
      type->isDependentType() ? nullptr : ast.getAsVariableArrayType(type);
  const Expr *size = array ? array->getSizeExpr() : nullptr;
  Expr::EvalResult length;
  if (!size || size->isValueDependent() || !size->EvaluateAsInt(length, ast) ||
      !length.Val.getInt().isStrictlyPositive() || length.Val.getInt().getActiveBits() > 24)
    return {};
  QualType element = array->getElementType();
  if (element->isVariablyModifiedType()) element = with_fixed_length(ast, element);
  if (element.isNull()) return {};
  return ast.getConstantArrayType(element, length.Val.getInt(), nullptr, ArraySizeModifier::Normal,
                                  0);
}

static bool has_may_alias(QualType type) {
  for (; const auto *named = type->getAs<TypedefType>(); type = named->desugar())
    if (named->getDecl()->hasAttr<MayAliasAttr>()) return true;
  const TagDecl *tag = type->getAsTagDecl();
  return tag && tag->hasAttr<MayAliasAttr>();
}

const struct type *Lowering::type_of(QualType type) {
  if (const struct type *known = types.lookup(type)) return known;
  if (QualType fixed = with_fixed_length(ast, type); !fixed.isNull()) return type_of(fixed);
  struct type *made = NEW(struct type);
  types[type] = made;
  Qualifiers qualifiers;
  QualType plain =
      ast.getUnqualifiedArrayType(type.getCanonicalType(), qualifiers).getAtomicUnqualifiedType();
  made->spelling = keep(type.getAsString());
  made->is_const = qualifiers.hasConst();
  made->is_volatile = qualifiers.hasVolatile();
  made->is_atomic = type->isAtomicType();
  made->may_alias = has_may_alias(type);
  made->alignment = 1;
  if (type->isVoidType() || type->isFunctionType()) made->size = 1;
  if (type->isDependentType() || type->isPlaceholderType() || type->isUndeducedType()) {
    made->kind = TYPE_OTHER;
    return made->plain = made;
  }
  made->is_incomplete = type->isIncompleteType();
  if (!made->size && !ast.getBaseElementType(type)->isIncompleteType()) {
    made->alignment = ast.getTypeAlign(type) / 8;
    if (!made->is_incomplete && type->isConstantSizeType()) made->size = ast.getTypeSize(type) / 8;
    made->is_under_aligned = made->alignment < ast.getTypeAlign(type.getCanonicalType()) / 8;
  }
  made->plain = plain == type ? made : type_of(plain);
  describe(made, type->isAtomicType() ? type->castAs<AtomicType>()->getValueType() : type);
  return made;
}

// Records.

// By Clang's types, since one of ours may be half made.
bool Lowering::has_pointers(QualType type) {
  type = ast.getBaseElementType(type).getAtomicUnqualifiedType();
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type->isPointerType();
  if (pointer_holders.insert({record, false}).second) {
    bool any =
        llvm::any_of(record->fields(), [&](auto *field) { return has_pointers(field->getType()); });
    pointer_holders[record] = any;
  }
  return pointer_holders[record];
}

static bool is_packed(const ASTContext &ast, const RecordDecl *record) {
  uint64_t alignment = ast.getTypeAlign(ast.getTypeDeclType(cast<TypeDecl>(record)));
  return record->hasAttr<PackedAttr>() || record->hasAttr<MaxFieldAlignmentAttr>() ||
         record->isMsStruct(ast) || llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           uint64_t natural = ast.getTypeAlign(field->getType().getCanonicalType());
           return field->hasAttr<PackedAttr>() ||
                  (field->isBitField()
                       ? field->hasAttr<AlignedAttr>() ||
                             ast.getTypeAlign(field->getType()) != natural
                       : ast.getFieldOffset(field) % natural || natural > alignment);
         });
}

static void describe_field(const ASTContext &ast, const FieldDecl *field, struct field *made,
                           bool is_last) {
  const ConstantArrayType *array = ast.getAsConstantArrayType(field->getType());
  made->runs_to_end =
      field->getType()->isIncompleteArrayType() || (array && is_last && array->getZExtSize() <= 1);
  made->bit_offset = ast.getFieldOffset(field);
  made->alignment = ast.getDeclAlign(field).getQuantity();
  made->is_bit_field = field->isBitField();
  if (made->is_bit_field)
    made->bits =
        static_cast<unsigned>(field->getBitWidth()->EvaluateKnownConstInt(ast).getZExtValue());
}

struct record *Lowering::record_of(const RecordDecl *declaration) {
  if (declaration->getDefinition()) declaration = declaration->getDefinition();
  if (struct record *known = records.lookup(declaration->getCanonicalDecl())) return known;
  struct record *made = records[declaration->getCanonicalDecl()] = NEW(struct record);
  const TypedefNameDecl *alias = declaration->getTypedefNameForAnonDecl();
  made->name = keep(alias ? alias->getName() : declaration->getName());
  if (*made->name)
    made->spelling =
        alias ? made->name : format("%s %s", keep(declaration->getKindName()), made->name);
  made->type = type_of(ast.getTypeDeclType(cast<TypeDecl>(declaration)));
  made->is_union = declaration->isUnion();
  made->is_complete = declaration->isCompleteDefinition() && !declaration->isInvalidDecl();
  made->offset = offset(declaration->getLocation());
  made->is_local = declaration->getParentFunctionOrMethod();
  made->holds_pointers = has_pointers(ast.getTypeDeclType(cast<TypeDecl>(declaration)));
  made->is_packed = made->is_complete && is_packed(ast, declaration);
  made->pads_last_bits = made->is_complete && declaration->isMsStruct(ast);
  for (const FieldDecl *field : declaration->fields())
    APPEND(made->fields)->name = keep(field->getName());
  for (const FieldDecl *field : declaration->fields()) {
    struct field *own = &made->fields.items[field->getFieldIndex()];
    own->record = made;
    own->number = field->getFieldIndex();
    own->type = type_of(field->getType());
    if (made->is_complete) describe_field(ast, field, own, own->number + 1 == made->fields.count);
  }
  return made;
}

const struct field *Lowering::field_of(const FieldDecl *field) {
  return &record_of(field->getParent())->fields.items[field->getFieldIndex()];
}

// Variable sizes.

struct variable *Lowering::extent_of(const VariableArrayType *array) {
  const Expr *size = array->getSizeExpr();
  if (struct variable *known = hidden.lookup(size)) return known;
  struct variable *extent =
      new_variable("extent", type_of(ast.LongTy), size ? offset(size->getBeginLoc()) : 0);
  extent->is_extent = true;
  return hidden[size] = extent;
}

// One step into a type as it is written, and never into a typedef.
static QualType made_from(QualType type) {
  const Type *outer = type.getTypePtr();
  if (const auto *array = dyn_cast<ArrayType>(outer)) return array->getElementType();
  if (const auto *pointer = dyn_cast<PointerType>(outer)) return pointer->getPointeeType();
  if (isa<ParenType, AdjustedType, AttributedType, TypeOfType>(outer))
    return outer->getLocallyUnqualifiedSingleStepDesugaredType();
  return {};
}

static bool spells_variable_size(const Stmt *code) {
  if (!code) return false;
  return (isa<CStyleCastExpr, CompoundLiteralExpr, StmtExpr>(code) &&
          cast<Expr>(code)->getType()->isVariablyModifiedType()) ||
         llvm::any_of(code->children(), spells_variable_size);
}

// C evaluates the operand of sizeof or typeof if its type has a variable size. That seldom matters.
bool Lowering::needs_evaluating(const Expr *operand) const {
  return operand->getType()->isVariablyModifiedType() &&
         (operand->HasSideEffects(ast) || spells_variable_size(operand));
}

// The declarators of one declaration share the sizes in its `typeof`.
void Lowering::declare_extents(QualType type, Node *parent) {
  if (type.isNull() || !type->isVariablyModifiedType()) return;
  auto is_new = [&](const Expr *part) { return evaluated_in_types.insert({part, parent}).second; };
  if (const auto *of = dyn_cast<TypeOfExprType>(type.getTypePtr());
      of && needs_evaluating(of->getUnderlyingExpr()) && is_new(of->getUnderlyingExpr()))
    add_child(parent, declare_hidden("operand", as_value(expression(of->getUnderlyingExpr()))));
  declare_extents(made_from(type), parent);
  const auto *array = dyn_cast<VariableArrayType>(type.getTypePtr());
  if (!array || !type_of(type)->extent || !array->getSizeExpr() || !is_new(array->getSizeExpr()))
    return;
  struct variable *extent = extent_of(array), *inner = type_of(array->getElementType())->extent;
  Node *count = wrap(NODE_CAST, extent->type, expression(array->getSizeExpr()));
  if (inner)
    count = binary(OP_MULTIPLY, extent->type, count, load_of(name_of(inner, count->range)));
  extent->function = function;
  extent->initialiser = count;
  add_child(parent, declaration(extent, count, count->range));
}

// For a value that spells a type.
Node *Lowering::with_extents(QualType type, Node *value) {
  add_mentions_in(type, value);
  if (!type->isVariablyModifiedType()) return value;
  Node *steps = new_node(NODE_SEQUENCE, value->type, value->range);
  declare_extents(type, steps);
  if (!steps->children.count) return value;
  add_child(steps, value);
  return steps;
}

// The extent is read where the value that has the type ends, so it is no mention in the text.
Node *Lowering::scale_of(const struct type *pointer, struct range where) {
  struct variable *extent = is_pointer(pointer) ? pointer->element->extent : nullptr;
  return extent ? load_of(name_of(extent, {where.end, where.end})) : nullptr;
}

Node *Lowering::bytes_of(const struct type *type, struct range where) {
  if (!type->extent) return nullptr;
  const struct type *size_type = unit.types.size_type;
  Node *count =
      wrap(NODE_CAST, size_type, load_of(name_of(type->extent, {where.begin, where.begin})));
  return binary(OP_MULTIPLY, size_type, count,
                integer_constant(size_type, fixed_element(type)->size, count->range));
}

// The expressions in a type that are not evaluated.
void Lowering::add_mentions_in(QualType type, Node *parent) {
  for (; !type.isNull(); type = made_from(type)) {
    if (const auto *array = dyn_cast<ConstantArrayType>(type.getTypePtr()))
      add_unevaluated(parent, array->getSizeExpr());
    if (const auto *of = dyn_cast<TypeOfExprType>(type.getTypePtr());
        of && !needs_evaluating(of->getUnderlyingExpr()))
      add_unevaluated(parent, of->getUnderlyingExpr());
  }
}

} // namespace kpar
