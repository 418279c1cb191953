#include "sim/cublas/dense.hpp"

#include <algorithm>

namespace warpup::sim {

Dense Dense::only(const RowsOfColumn& used_rows) const {
  std::vector<Rectangle> runs;
  std::uint64_t end = memory.address;
  for (int column = 0; column < columns; ++column) {
    const auto [first, last] = used_rows(column);
    if (first >= last) continue;
    runs.push_back({.address = memory.address + (((column * leading) + first) * type->bytes),
                    .width = static_cast<std::uint64_t>(last - first) * type->bytes});
    end = runs.back().address + runs.back().width;
  }
  Dense part = *this;
  part.memory = {.address = memory.address, .width = end - memory.address, .pitch = memory.pitch};
  part.parts = std::move(runs);
  return part;
}

Dense matrix(std::string_view name, const void* data, const NumberType& type, int rows, int columns,
             std::ptrdiff_t leading) {
  const auto bytes = [&](std::int64_t count) { return static_cast<std::uint64_t>(count) * type.bytes; };
  return {{.name = name,
           .memory = Rectangle::at(data, bytes(rows), static_cast<std::uint64_t>(columns), bytes(leading)),
           .element_bytes = type.bytes,
           .advice_if_too_large = text(kColumnMajorAdvice, " Are its elements of type ", type.name, '?')},
          &type,
          rows,
          columns,
          leading};
}

Dense vector(std::string_view name, const void* data, const NumberType& type, int count, int step) {
  count = std::max(count, 0);
  const std::uint64_t pitch = static_cast<std::uint64_t>(std::abs(step)) * type.bytes;
  const auto elements = static_cast<std::uint64_t>(count);
  return {{.name = name,
           .memory = pitch == type.bytes ? Rectangle::at(data, elements * pitch, 1, elements * pitch)
                                         : Rectangle::at(data, type.bytes, elements, pitch),
           .element_bytes = type.bytes,
           .advice_if_too_large = "cuBLAS counts a vector's length and its step in elements, not in bytes. "
                                  "Is the buffer that long?"},
          &type,
          1,
          count,
          step};
}

}  // namespace warpup::sim
