#include "toolchain/diagnostics.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "toolchain/text.hpp"

namespace warpup::toolchain {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// What follows the word "error" in "a.cu(3): error #20-D: text", "a.cu:3:1: fatal error: text" or
// "ptxas error   : text".
std::optional<std::string_view> error_text(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;  // a quoted line of source
  for (const std::string_view mark : {": error", ": fatal error", ": Error", "ptxas error", "ptxas fatal"}) {
    const std::size_t at = line.find(mark);
    const std::size_t colon = at == kNowhere ? kNowhere : line.find(": ", at + mark.size());
    if (colon != kNowhere) return line.substr(colon + 2);
  }
  return std::nullopt;
}

// The line number in "FILE(3)", "FILE:3" or "at line 3 of FILE", or 0.
int line_number(std::string_view line, const std::string& file) {
  const std::size_t at = line.find(file);
  if (at == kNowhere) return 0;
  const std::size_t phrase = line.rfind("at line ", at);
  line.remove_prefix(phrase != kNowhere ? phrase + 8 : std::min(at + file.size() + 1, line.size()));
  int number = 0;
  std::from_chars(line.data(), line.data() + line.size(), number);
  return number;
}

}  // namespace

Messages sorted_messages(std::string_view text) {
  std::vector<std::string> paragraphs;  // a line, with the indented and empty ones after it
  for (const std::string_view line : lines_of(text)) {
    if (paragraphs.empty() || !(line.empty() || line.starts_with(' '))) paragraphs.emplace_back();
    paragraphs.back().append(line) += '\n';
  }
  Messages messages;
  std::set<std::string_view> seen;  // the front ends for the host and for the device give the same warnings
  for (const std::string& paragraph : paragraphs) {
    if (paragraph.starts_with("ptxas info")) {
      messages.resources += paragraph;
    } else if (seen.insert(paragraph).second) {
      messages.diagnostics += paragraph;
    }
  }
  return messages;
}

std::ptrdiff_t error_count(std::string_view messages) {
  return std::ranges::count_if(lines_of(messages), [](std::string_view line) {
    return error_text(line).has_value() && !line.starts_with("ptxas");
  });
}

sim::Finding compile_error(std::string_view messages, const std::filesystem::path& source) {
  constexpr std::ptrdiff_t kMostLines = 16;
  constexpr std::size_t kMostColumns = 300;  // a template's name can fill a screen
  const std::vector<std::string_view> lines = lines_of(messages);
  const auto is_error = [](std::string_view line) { return error_text(line).has_value(); };
  auto first = std::ranges::find_if(lines, is_error);
  sim::Finding finding{.kind = sim::FindingKind::compile_error, .title = "it does not compile"};
  if (first == lines.end()) {
    first = lines.begin();
  } else {
    finding.title.append(": ").append(error_text(*first).value_or("").substr(0, kMostColumns));
  }

  // Later errors mostly follow from the first.
  const auto next = first == lines.end() ? first : std::find_if(first + 1, lines.end(), is_error);
  bool in_library_note = false;
  for (auto line = first; line != next; ++line) {
    // Such as each of a library's overloads, with why it does not fit.
    if (!line->starts_with(' '))
      in_library_note = line->find(": note") != kNowhere && !line->starts_with(source.string());
    if (in_library_note) continue;
    const int number = line_number(*line, source);
    if (number > 0 && finding.locations.empty())
      finding.locations.push_back({.file = source, .line = number});
    if (line - first >= kMostLines || line->find(" detected in the compilation of ") != kNowhere) continue;
    if (!line->empty()) finding.detail.append(line->substr(0, kMostColumns)) += '\n';
  }
  return finding;
}

std::vector<std::string> undefined_symbols(std::string_view linker_messages) {
  std::vector<std::string> symbols;
  for (const std::string_view line : lines_of(linker_messages)) {
    // The host's linker, and nvlink.
    for (const std::string_view mark : {"undefined reference to `", "Undefined reference to '"}) {
      const std::size_t at = line.find(mark);
      if (at == kNowhere) continue;
      const std::string_view rest = line.substr(at + mark.size());
      const std::string_view symbol = rest.substr(0, rest.find('\''));
      if (std::ranges::count(symbols, symbol) == 0) symbols.emplace_back(symbol);
    }
  }
  return symbols;
}

std::vector<std::filesystem::path> prerequisites(std::string_view rule) {
  std::vector<std::filesystem::path> files;
  const std::size_t colon = rule.find(": ");
  if (colon == kNowhere) return files;
  // A space within a name has a backslash before it, and gcc gives # one too.
  std::string names = replace_all(std::string(rule.substr(colon + 2)), "\\\n", " ");
  names = replace_all(replace_all(names, " ", "\n"), "\\\n", " ");
  for (const std::string_view name : lines_of(names)) {
    if (!name.empty()) files.emplace_back(replace_all(std::string(name), "\\#", "#"));
  }
  return files;
}

}  // namespace warpup::toolchain
