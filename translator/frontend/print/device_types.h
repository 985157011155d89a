// C types as C++ for the device, with the same layout.
//
// A name is a prefix to what it declares. It has no const, an enum is its integer, and an array of
// variable size is the type of its elements: an lvalue of one is printed as its address.
#ifndef KPAR_FRONTEND_DEVICE_TYPES_H
#define KPAR_FRONTEND_DEVICE_TYPES_H

#include "../check/nest.h"
#include "printed.h"

namespace kpar {

// ASCII that is no keyword and no macro in C++ or CUDA: the user's name, and then `_`.
string device_identifier(StringRef name);

class DeviceTypes {
public:
  explicit DeviceTypes(const File &file) : file(file) {}

  Printed name(QualType type) { return spell(type, true); }
  Printed value_name(QualType type) { return name(type.getCanonicalType().getUnqualifiedType()); }
  Printed values_name(QualType element, size_t count); // an array that can be copied
  void define(QualType type) { name(type); }
  void define_pointee(QualType type); // C++ moves no pointer to an incomplete type
  static string member(const FieldDecl *field);
  bool is_supported(QualType type) const; // for values; any type can be pointed to

  // Assertions for the host on the records defined so far that it can name at this offset. Those of
  // file scope are for the end of the file, offset 0.
  void add_layouts(layout_list &layouts, const Nest *kernel);

  string text;

private:
  Printed spell(QualType type, bool complete);
  Printed unqualified(QualType type, bool complete);
  Printed record_name(const RecordDecl *record, bool complete);
  void define_record(const RecordDecl *record, const string &name);
  Printed members(const RecordDecl *record, bool packed);

  const File &file;
  llvm::DenseMap<const RecordDecl *, string> names;
  llvm::SetVector<const RecordDecl *> defined;
  llvm::DenseSet<const RecordDecl *> asserted;
};

} // namespace kpar

#endif
