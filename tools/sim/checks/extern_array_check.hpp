#pragma once

#include <map>
#include <vector>

#include "sim/checks/finding_log.hpp"
#include "sim/exec/observer.hpp"
#include "sim/ir/kernel.hpp"

namespace warpup::sim {

// All `extern __shared__` arrays start at one address. Programs use that on purpose, so this reports only
// a read through one name of a value that was overwritten, unread, through another.
class ExternArrayCheck final : public Observer {
 public:
  explicit ExternArrayCheck(FindingLog& log) : log_(log) {}

  static bool applies_to(const Kernel& kernel);

  void block_started(const Block& block) override;
  void transfer_started(const Warp& warp, const Transfer& transfer) override;
  void accessed(const Warp& warp, const Access& access) override;

 private:
  struct Byte {
    const ptx::Variable* writer = nullptr;
    const ptx::Variable* overwritten = nullptr;  // whose value the writer destroyed
    SiteId site = kNoSite;
    SiteId overwritten_site = kNoSite;
  };

  void report(const Warp& warp, const Access& access, unsigned lane, const Byte& byte);

  FindingLog& log_;
  std::map<unsigned, std::vector<Byte>> bytes_;  // by the block's slot
};

}  // namespace warpup::sim
