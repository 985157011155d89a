/* Searches machine code for system calls.
 *
 * On x86-64 the two bytes of `syscall` also turn up inside other instructions. So the code before
 * each pair is decoded, as far as the lengths of its instructions. Decoding that starts in the
 * middle of one falls into step after a few. */
#include "support/instructions.h"

#include <string.h>

#ifdef __x86_64__

/* What follows each opcode, by the maps in appendix A of Intel's manual, volume 2.
 *
 *   M  a ModRM byte      b  1 byte      z  2 or 4, by the operand size      o  8
 *   B  ModRM, then b     w  2           v  2, 4 or 8                        e  3
 *   Z  ModRM, then z     d  4           F  ModRM; then b or z for `test`    p  (it is a prefix) */
static const char one_byte[] = "MMMMbz..MMMMbz..MMMMbz..MMMMbz..MMMMbzp.MMMMbzp.MMMMbzp.MMMMbzp."
                               "pppppppppppppppp...................MppppzZbB....bbbbbbbbbbbbbbbb"
                               "BZ.BMMMMMMMMMMMM................oooo....bz......bbbbbbbbvvvvvvvv"
                               "BBw...BZe.w..b..MMMM....MMMMMMMMbbbbbbbbdd.b....p.pp..FF......MM";
static const char two_bytes[] = "MMMM.........M.BMMMMMMMMMMMMMMMMMMMM....MMMMMMMM................"
                                "MMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMBBBBMMM.MMMMMMMM"
                                "ddddddddddddddddMMMMMMMMMMMMMMMM...MBM.....MBMMMMMMMMMMMMMBMMMMM"
                                "MMBMBBBM........MMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMMM";
_Static_assert(sizeof one_byte == 257 && sizeof two_bytes == 257, "one letter for each opcode");

enum { MOST_PREFIXES = 14, RUN_UP = 512 };

/* Steps past the escape bytes or the VEX or EVEX prefix, and the opcode. */
static char read_form(const unsigned char **at) {
  const unsigned char *code = *at;
  unsigned map = 0, skipped = 0;
  if (code[0] == 0xc5) map = 1, skipped = 2;
  if (code[0] == 0xc4) map = code[1] & 31U, skipped = 3;
  if (code[0] == 0x62) map = code[1] & 7U, skipped = 4;
  if (code[0] == 0x0f) map = code[1] == 0x38 ? 2 : code[1] == 0x3a ? 3 : 1, skipped = 1 + (map > 1);
  *at += skipped + 1;
  if (map > 1) return map == 3 ? 'B' : 'M';
  return (map ? two_bytes : one_byte)[code[skipped]];
}

static size_t operand_length(const unsigned char *modrm) {
  unsigned mode = *modrm >> 6, base = *modrm & 7U;
  if (mode == 3) return 1;
  bool has_index = base == 4;
  if (has_index) base = modrm[1] & 7U;
  return 1U + has_index + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static const unsigned char *next_instruction(const unsigned char *at) {
  size_t size = 4;
  for (int i = 0; i < MOST_PREFIXES && one_byte[*at] == 'p'; i++, at++)
    size = *at == 0x66 ? 2 : (*at & 0xf8) == 0x48 ? 8 : size;
  char form = read_form(&at);
  if (form == 'F' && *at & 0x30) form = 'M';
  if (form == 'F') form = at[-1] & 1 ? 'Z' : 'B';
  if (form == 'M' || form == 'B' || form == 'Z') at += operand_length(at);
  switch (form) {
  case 'b':
  case 'B': return at + 1;
  case 'w': return at + 2;
  case 'e': return at + 3;
  case 'd': return at + 4;
  case 'o': return at + 8;
  case 'v': return at + size;
  case 'z':
  case 'Z': return at + kpar_min(size, 4);
  default: return at;
  }
}

bool kpar_has_system_call(struct kpar_extent code) {
  const unsigned char *at = kpar_pointer(code.start), *end = at + kpar_length(code), *found;
  while (at < end && (found = memmem(at, (size_t)(end - at), "\x0f\x05", 2))) {
    if (found - at > RUN_UP) at = found - RUN_UP;
    while (at < found) at = next_instruction(at);
    if (at == found) return true;
  }
  return false;
}

#else

bool kpar_has_system_call(struct kpar_extent code) {
  const uint32_t svc_0 = 0xd4000001;
  for (uintptr_t at = code.start; at + sizeof svc_0 <= code.end; at += sizeof svc_0)
    if (*(const uint32_t *)kpar_pointer(at) == svc_0) return true;
  return false;
}

#endif
