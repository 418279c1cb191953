#include "sim/runtime/registry.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "sim/runtime/linking.hpp"
#include "sim/text.hpp"

namespace warpup::sim {
namespace {

std::string read_file(const std::string& path) {
  const std::ifstream in(path);
  if (!in) throw Unsupported(text("the simulator cannot read ", path));
  return text(in.rdbuf());
}

// The builds of one source file have its kernels and its files in common. Two source files can share
// some of each, through a header, so the best match wins.
std::size_t likeness(const Module& optimised, const Module& candidate) {
  std::size_t common = 0;
  for (const auto& [name, function] : optimised.syntax().functions) {
    if (function.is_kernel && candidate.find_function(name) == nullptr) return 0;
  }
  for (const auto& [index, path] : optimised.syntax().files) {
    common +=
        std::ranges::count(candidate.syntax().files, path, [](const auto& entry) { return entry.second; });
  }
  return common;
}

}  // namespace

Registry::Source& Registry::add_sources(std::vector<std::string> ptx) {
  std::vector<Source*> linked;
  linked.reserve(ptx.size());
  for (std::string& text : ptx) linked.push_back(&sources_.emplace_back(Source{.ptx = std::move(text)}));
  for (Source* source : linked) source->linked = linked;
  return *linked.at(0);
}

void Registry::add_kernel(const void* handle, Source& source, std::string name) {
  kernels_[handle] = {.source = &source, .name = std::move(name)};
}

void Registry::add_variable(const void* handle, Source& source, std::string name) {
  variables_[handle] = {&source, std::move(name)};
}

void Registry::load_modules(Source& source) {
  if (source.module) return;
  std::vector<Module*> modules;
  for (Source* part : source.linked) {
    if (part->ptx.empty()) {
      throw Unsupported(
          "the program holds no PTX that the simulator can read; compile it for a virtual architecture, such "
          "as compute_75, with --no-compress");
    }
    part->module = std::make_unique<LoadedModule>(machine_, std::move(part->ptx));
    modules.push_back(part->module.get());
  }
  for (Module* module : modules) module->linked = modules;
}

void Registry::find_unoptimised_builds(Source& source) {
  std::vector<Module*> modules;
  for (Source* part : source.linked) {
    std::size_t best = 0;
    for (const std::string& path : settings_.unoptimised_ptx_paths) {
      auto candidate = std::make_unique<LoadedModule>(machine_, read_file(path), part->module.get());
      const std::size_t score = likeness(*part->module, *candidate);
      if (score <= best) continue;
      best = score;
      part->unoptimised = std::move(candidate);
    }
    modules.push_back(part->unoptimised ? part->unoptimised.get() : part->module.get());
  }
  for (const Source* part : source.linked) {
    if (part->unoptimised) part->unoptimised->linked = modules;
  }
}

ptx::KernelResources Registry::resources_of(std::string_view kernel) {
  if (!resources_) {
    resources_.emplace();
    for (const std::string& path : settings_.resource_paths) {
      std::istringstream in(read_file(path));
      ptx::read_resources(in, *resources_);
    }
  }
  const auto found = resources_->find(kernel);
  return found == resources_->end() ? ptx::KernelResources{} : found->second;
}

void Registry::load_kernel(Entry& entry, const ptx::Function& syntax) {
  Source& source = *entry.source;
  entry.kernel = link_kernel(machine_, *source.module, syntax, resources_of(syntax.name));
  if (settings_.packs_arrays) pack_shared_arrays(machine_, *source.module, *entry.kernel);
  if (!entry.kernel->has_own_code()) return;
  if (std::ranges::none_of(source.linked, [](const Source* part) { return part->unoptimised != nullptr; }))
    find_unoptimised_builds(source);
  if (const ptx::Function* twin =
          source.unoptimised ? source.unoptimised->find_function(entry.name) : nullptr) {
    entry.unoptimised = link_kernel(machine_, *source.unoptimised, *twin, {});
    if (settings_.packs_arrays) pack_shared_arrays(machine_, *source.unoptimised, *entry.unoptimised);
  }
}

Registry::Entry* Registry::find_kernel(const void* handle) {
  const auto found = kernels_.find(handle);
  if (found == kernels_.end()) return nullptr;
  Entry& entry = found->second;
  if (!entry.kernel) {
    load_modules(*entry.source);
    const std::vector<Source*>& parts = entry.source->linked;
    const auto part = std::ranges::find_if(
        parts, [&](const Source* one) { return one->module->find_function(entry.name) != nullptr; });
    if (part == parts.end()) return nullptr;
    entry.source = *part;
    load_kernel(entry, *entry.source->module->find_function(entry.name));
  }
  link_function_pointers(machine_, *entry.kernel, false);
  if (entry.unoptimised) link_function_pointers(machine_, *entry.unoptimised, true);
  return &entry;
}

Buffer* Registry::find_variable(const void* handle) {
  const auto found = variables_.find(handle);
  if (found == variables_.end()) return nullptr;
  const auto& [source, name] = found->second;
  load_modules(*source);
  for (const Source* part : source->linked) {
    if (const ptx::Variable* variable = part->module->find_variable(name))
      return &part->module->storage_of(*variable);
  }
  return nullptr;
}

void Registry::reset_variables() {
  for (const Source& source : sources_) {
    if (source.module) source.module->reset_variables();
  }
}

}  // namespace warpup::sim
