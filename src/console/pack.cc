#include "console/pack.h"

// The assembler copies the file in, which costs nothing beside compiling it as an array.
// clang-format off
asm(".pushsection .rodata\n"
    ".global colonnade_console_begin, colonnade_console_end\n"
    ".hidden colonnade_console_begin, colonnade_console_end\n"
    "colonnade_console_begin: .incbin \"" CONSOLE_PACK "\"\n"
    "colonnade_console_end:\n"
    ".popsection");
// clang-format on

namespace colonnade::console {

extern const char kPackBegin[] asm("colonnade_console_begin");
extern const char kPackEnd[] asm("colonnade_console_end");

std::string_view EmbeddedPack() { return {kPackBegin, kPackEnd}; }

}  // namespace colonnade::console
