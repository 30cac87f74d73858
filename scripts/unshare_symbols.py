"""Makes the "unique" symbols of shared libraries ordinary ones.

The loader shares a unique symbol across a whole process. Python's pyarrow has its own Abseil, whose
hash tables would then be handed to our RE2, and crash it.
"""

import struct
import sys
from pathlib import Path

ELF64 = b"\x7fELF\x02"
SHT_DYNSYM = 11
STB_WEAK = 2
STB_GNU_UNIQUE = 10
SYMBOL_BYTES = 24
SYMBOL_INFO_OFFSET = 4
ONLY_FOR_TOOLS = ("libLLVM", "libclang", "libnode")


def unique_symbols(library: bytes) -> list[int]:
    """Where the binding of each one is."""
    sections, section_bytes, section_count = struct.unpack_from("<40xQ10xHH", library)
    places: list[int] = []
    for section in range(section_count):
        kind, start, size = struct.unpack_from(
            "<4xI16xQQ", library, sections + section * section_bytes
        )
        if kind == SHT_DYNSYM:
            places += range(start + SYMBOL_INFO_OFFSET, start + size, SYMBOL_BYTES)
    return [place for place in places if library[place] >> 4 == STB_GNU_UNIQUE]


def unshare(path: Path) -> None:
    library = path.read_bytes()
    places = unique_symbols(library) if library.startswith(ELF64) else []
    if not places:
        return
    changed = bytearray(library)
    for place in places:
        changed[place] = STB_WEAK << 4 | changed[place] & 0xF
    # The file is a hard link into the installer's cache, which must stay as it is.
    copy = path.with_name(path.name + ".new")
    copy.write_bytes(changed)
    copy.chmod(path.stat().st_mode)
    copy.replace(path)


if __name__ == "__main__":
    for library in Path(sys.argv[1]).glob("*.so*"):
        if not library.is_symlink() and not library.name.startswith(ONLY_FOR_TOOLS):
            unshare(library)
