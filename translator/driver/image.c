/* Turns a fat binary into C, so that it lies in the same object as the host code. */
#include "image.h"

/* As a string, which compilers read many times faster than a list of numbers. */
void append_image(Text *host_text, Text image) {
  text_add(host_text, "\n# 1 \"<kpar>\" 3\n"
                      "__extension__ static const char kpar_image_bytes[] "
                      "__attribute__((__aligned__(16))) =\n\"");
  for (size_t i = 0; i < image.length; i++) {
    unsigned char byte = (unsigned char)image.data[i];
    char octal[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)),
                    (char)('0' + (byte & 7))};
    text_append(host_text, octal, sizeof octal);
    if (i % 256 == 255) text_add(host_text, "\"\n\"");
  }
  text_add(host_text, "\";\nstatic const struct kpar_image kpar_image = "
                      "{kpar_image_bytes, sizeof kpar_image_bytes - 1};\n");
}
