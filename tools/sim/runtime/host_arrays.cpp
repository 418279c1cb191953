#include "sim/runtime/host_arrays.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <map>
#include <vector>

#include "sim/runtime/host_heap.hpp"

namespace warpup::sim {
namespace {

template <class T>
std::vector<T> read_array(std::istream& file, std::uint64_t offset, std::uint64_t count) {
  std::vector<T> array(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(array.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return array;
}

// Their sizes, by offset. Static variables are only in the full symbol table, which the loader does not map.
std::map<std::uint64_t, std::uint64_t> variables_in(const char* path) {
  std::map<std::uint64_t, std::uint64_t> sizes;
  std::ifstream file(path, std::ios::binary);
  const Elf64_Ehdr header = read_array<Elf64_Ehdr>(file, 0, 1).front();
  for (const Elf64_Shdr& section : read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum)) {
    if (section.sh_type != SHT_SYMTAB) continue;
    for (const auto& symbol :
         read_array<Elf64_Sym>(file, section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT)
        sizes[symbol.st_value] = std::max(sizes[symbol.st_value], symbol.st_size);
    }
  }
  return sizes;
}

std::optional<HostRoom> room_in_variable(std::uint64_t address) {
  Dl_info info{};
  void* found = nullptr;
  if (dladdr1(std::bit_cast<void*>(address), &info, &found, RTLD_DL_LINKMAP) == 0) return std::nullopt;
  const auto* module = static_cast<const link_map*>(found);
  static auto& modules = *new std::map<const link_map*, std::map<std::uint64_t, std::uint64_t>>;
  const auto [entry, is_new] = modules.try_emplace(module);
  if (is_new) {
    entry->second = variables_in(*module->l_name != '\0' ? module->l_name
                                                         : std::bit_cast<const char*>(getauxval(AT_EXECFN)));
  }
  const std::uint64_t offset = address - module->l_addr;
  const auto after = entry->second.upper_bound(offset);
  if (after == entry->second.begin()) return std::nullopt;
  const auto [start, size] = *std::prev(after);
  return offset - start < size ? std::optional(HostRoom{.bytes = size - (offset - start)}) : std::nullopt;
}

std::optional<StackFrame> frame_around(std::uint64_t address) {
  struct Search {
    std::uint64_t address;
    std::optional<StackFrame> frame;
  } search{address};
  // The stack grows down, and this frame is below all of the program's.
  if (address < std::bit_cast<std::uint64_t>(&search)) return std::nullopt;
  const auto visit = [](_Unwind_Context* frame, void* data) {
    auto& state = *static_cast<Search*>(data);
    if (_Unwind_GetCFA(frame) <= state.address) return _URC_NO_REASON;
    state.frame = {.end = _Unwind_GetCFA(frame), .return_address = _Unwind_GetIP(frame)};
    return _URC_NORMAL_STOP;
  };
  _Unwind_Backtrace(visit, &search);
  return search.frame;
}

std::optional<HostRoom> room_in_frame(std::uint64_t address) {
  const std::optional<StackFrame> frame = frame_around(address);
  if (!frame) return std::nullopt;
  std::uint64_t bytes = frame->end - address;
#ifdef __x86_64__
  // The return address.
  bytes -= std::min<std::uint64_t>(sizeof(void*), bytes);
#endif
  return HostRoom{.bytes = bytes, .is_exact = false};
}

}  // namespace

HostLifetime::HostLifetime(std::uint64_t address)
    : address_(address),
      is_on_heap_(host_bytes_left(address).has_value()),
      frame_(is_on_heap_ ? std::nullopt : frame_around(address)) {}

bool HostLifetime::has_ended() const {
  if (is_on_heap_) return !host_bytes_left(address_);
  return frame_ && thread_ == std::this_thread::get_id() && frame_around(address_) != frame_;
}

std::optional<HostRoom> host_room_at(std::uint64_t address) {
  if (const std::optional<std::uint64_t> bytes = host_bytes_left(address)) return HostRoom{.bytes = *bytes};
  if (const std::optional<HostRoom> room = room_in_frame(address)) return room;
  return room_in_variable(address);
}

}  // namespace warpup::sim
