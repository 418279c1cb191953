#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/ptx/syntax.hpp"

namespace warpup::sim {

class Module;

struct FunctionRef {
  Module* module = nullptr;
  const ptx::Function* function = nullptr;

  bool operator==(const FunctionRef&) const = default;
};

// The PTX of one source file. Whoever loads it gives its variables and functions their addresses.
class Module {
 public:
  Module(std::string ptx, bool is_unoptimised);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  [[nodiscard]] const ptx::Module& syntax() const { return syntax_; }
  [[nodiscard]] bool is_unoptimised() const { return is_unoptimised_; }
  [[nodiscard]] bool has_wgmma() const { return has_wgmma_; }
  [[nodiscard]] bool is_own_file(int file) const;

  // These match a name from another build of the same source too. Null if there is none.
  [[nodiscard]] const ptx::Function* find_function(std::string_view name) const;
  [[nodiscard]] const ptx::Variable* find_variable(std::string_view name) const;

  // The function that this module's code means by the name, here or in `linked`. Both parts are null if there
  // is none.
  FunctionRef resolve(std::string_view name);

  // With -rdc=true, all modules of the program.
  std::vector<Module*> linked;

  virtual std::uint64_t address_of(const ptx::Variable& variable) = 0;  // a global or constant one
  virtual std::uint64_t address_of(const ptx::Function& function) = 0;

 private:
  std::string text_;
  ptx::Module syntax_;
  bool is_unoptimised_;
  bool has_wgmma_ = syntax_.architecture == 90 && text_.find("wgmma.mma_async") != std::string::npos;
  std::map<int, bool> own_files_;
};

}  // namespace warpup::sim
