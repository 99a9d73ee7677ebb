#include "backends/probe/variables.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

// The linker's names for the bounds of the probe's own code.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];

namespace crosskern::probe {
namespace {

using Address = ElfW(Addr);

bool is_our_code(Address address) {
  return address >= reinterpret_cast<Address>(__ehdr_start) &&
         address < reinterpret_cast<Address>(__etext);
}

const ElfW(Phdr) * segment_of(const dl_phdr_info& object, ElfW(Word) type) {
  for (const auto& segment : std::span{object.dlpi_phdr, object.dlpi_phnum}) {
    if (segment.p_type == type) return &segment;
  }
  return nullptr;
}

/// The linker has made the whole pages of one segment read-only.
void store(const dl_phdr_info& object, Address place, Address value) {
  const auto page_bytes = static_cast<Address>(getpagesize());
  const auto page = place / page_bytes * page_bytes;
  const auto* const fixed = segment_of(object, PT_GNU_RELRO);
  const bool is_protected = fixed != nullptr && place >= object.dlpi_addr + fixed->p_vaddr &&
                            page + page_bytes <= object.dlpi_addr + fixed->p_vaddr + fixed->p_memsz;
  auto* const start = reinterpret_cast<void*>(page);
  if (is_protected && mprotect(start, page_bytes, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<Address*>(place) = value;
  if (is_protected) mprotect(start, page_bytes, PROT_READ);
}

void mend(const dl_phdr_info& object) {
  const auto* const dynamic = segment_of(object, PT_DYNAMIC);
  if (dynamic == nullptr) return;
  const auto value_of = [&](ElfW(Sxword) tag) -> Address {
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(object.dlpi_addr + dynamic->p_vaddr);
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) ++entry;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  };
  // On most processors, glibc has made the tables' addresses absolute.
  const auto base = value_of(DT_SYMTAB) < object.dlpi_addr ? object.dlpi_addr : 0;
  if (value_of(DT_RELA) == 0) return;
  const auto* const symbols = reinterpret_cast<const ElfW(Sym)*>(base + value_of(DT_SYMTAB));
  const std::span relocations{reinterpret_cast<const ElfW(Rela)*>(base + value_of(DT_RELA)),
                              value_of(DT_RELASZ) / sizeof(ElfW(Rela))};
  // Those that name no symbol come first.
  for (const auto& relocation : relocations.subspan(value_of(DT_RELACOUNT))) {
    const auto& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_size != sizeof(Address))
      continue;
    const auto place = object.dlpi_addr + relocation.r_offset;
    // A program's own copy of a library's variable has such a relocation too, and may be anything.
    if (place != object.dlpi_addr + symbol.st_value &&
        is_our_code(*reinterpret_cast<const Address*>(place))) {
      store(object, place, object.dlpi_addr + symbol.st_value);
    }
  }
}

}  // namespace

void give_back_variables() {
  // Libraries are listed in the order of their loading. The linker holds its lock meanwhile.
  static std::size_t mended = 0;
  static unsigned long long removals = 0;
  std::size_t place = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* data) {
        if (std::exchange(removals, object->dlpi_subs) != object->dlpi_subs) mended = 0;
        if (++*static_cast<std::size_t*>(data) <= mended) return 0;
        mend(*object);
        ++mended;
        return 0;
      },
      &place);
}

}  // namespace crosskern::probe
