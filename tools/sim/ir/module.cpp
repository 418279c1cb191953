#include "sim/ir/module.hpp"

#include "sim/ir/places.hpp"
#include "sim/ptx/parser.hpp"
#include "sim/report/system_paths.hpp"

namespace warpup::sim {
namespace {

template <class T>
const T* find_by_name(const std::map<std::string_view, T>& entries, std::string_view name) {
  if (const auto exact = entries.find(name); exact != entries.end()) return &exact->second;
  const std::string wanted = demangled(name);
  for (const auto& [symbol, entry] : entries) {
    if (demangled(symbol) == wanted) return &entry;
  }
  return nullptr;
}

}  // namespace

Module::Module(std::string ptx, bool is_unoptimised)
    : text_(std::move(ptx)), syntax_(ptx::parse_module(text_)), is_unoptimised_(is_unoptimised) {
  for (const auto& [index, path] : syntax_.files) own_files_[index] = !is_system_source(path);
}

bool Module::is_own_file(int file) const {
  const auto found = own_files_.find(file);
  return found != own_files_.end() && found->second;
}

const ptx::Function* Module::find_function(std::string_view name) const {
  return find_by_name(syntax_.functions, name);
}

FunctionRef Module::resolve(std::string_view name) {
  if (const auto own = syntax_.functions.find(name); own != syntax_.functions.end())
    return {this, &own->second};
  for (Module* other : linked) {
    const auto& functions = other->syntax_.functions;
    if (const auto found = functions.find(name); found != functions.end()) return {other, &found->second};
  }
  return {};
}

const ptx::Variable* Module::find_variable(std::string_view name) const {
  return find_by_name(syntax_.variables, name);
}

}  // namespace warpup::sim
