// Replaces a weak definition.
long source_term(int i) { return i; }
