#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sim/checks/access_history.hpp"
#include "sim/ir/instruction.hpp"

namespace warpup::sim {

// What is missing between two accesses that race.
struct Gap {
  enum Kind : std::uint8_t { order, acquire, narrow_fence, narrow_atomic };

  Kind kind = order;
  SiteId narrow = kNoSite;  // the line whose scope is too narrow
};

// When a thread last read a flag, and the last such read that an acquire of each scope has followed.
struct Learned {
  Clock flag = 0;
  Clock from_block = 0;
  Clock from_device = 0;

  void join(const Learned& other);
};

// A vector clock: what comes before some point, in one cluster.
struct View {
  std::vector<Clock> threads;   // by rank and thread: its accesses before this time
  std::vector<Clock> landings;  // by Signal::id: the transfers that it has finished before this time
  Learned learned;

  void join(const View& other);
  void see_landings(std::uint32_t signal, Clock now);
};

// Transfers count as accesses of the thread whose wait finished them, at a time that is theirs alone.
struct Landing {
  Clock time = 0;
  std::optional<std::uint32_t> signal;  // which orders them for other threads too
  Transfer::Kind kind = Transfer::copy;
  SiteId wait = kNoSite;
  std::uint64_t waits = 0;  // for groups of copies, by that warp so far
};

// Happens-before among the threads of one launch.
//
// Barriers, mbarriers and __syncwarp are tracked exactly. Flags and locks are tracked leniently: an access is
// ordered before mine if a fence of its thread (or of one that had synchronised with it) covers it, and I (or
// one whom I have synchronised with) have since read a flag. Which flag is not checked. A load also needs an
// acquire or a fence after that.
class ThreadOrder {
 public:
  explicit ThreadOrder(Timeline& timeline) : timeline_(timeline), launch_start_(timeline.tick()) {}

  void start_block(unsigned slot, std::uint64_t block, unsigned warps);
  void resume_block(unsigned slot);

  void pass_barrier(LaneMask warps, LaneMask live_warps);
  void meet(unsigned warp, LaneMask lanes, LaneMask live_lanes, Collective kind);
  void release(unsigned warp, LaneMask lanes, Scope scope, SiteId site);
  void read_flag(unsigned warp, LaneMask lanes);
  void acquire(unsigned warp, LaneMask lanes, Scope scope, SiteId site);

  // The words of memory that the current block has read as flags.
  [[nodiscard]] std::unordered_set<std::uint64_t>& flag_words() const { return current_->flag_words; }
  [[nodiscard]] Scope widest_release() const { return current_->widest_release; }

  [[nodiscard]] Clock launch_start() const { return launch_start_; }
  [[nodiscard]] Clock turn_start() const { return turns_.back().start; }  // all since is the current block's
  [[nodiscard]] Clock last_barrier() const { return current_->warps.all; }
  [[nodiscard]] Clock last_sync(unsigned warp) const { return current_->lanes[warp].synced.all; }
  [[nodiscard]] std::uint64_t block_at(Clock time) const;

  // Whether an access of this launch, by that block, happens before what a thread of the current one does
  // now.
  [[nodiscard]] bool precedes(Stamp earlier, std::uint64_t block, unsigned thread) const;

  // The same, but a fence has to cover even an atomic.
  [[nodiscard]] bool is_handed_over(Stamp earlier, std::uint64_t block, unsigned thread) const;

  // For an access that precedes: whether a barrier or an acquire makes it safe to load what it wrote.
  [[nodiscard]] bool is_acquired(Stamp earlier, std::uint64_t block, unsigned thread) const;

  // For an access that does not precede, or is not acquired.
  [[nodiscard]] Gap gap(Stamp earlier, std::uint64_t block, unsigned thread) const;

  // For a program that is asynchronous; thread_views.cpp has these. `blocks` are the cluster's, by rank.
  void join_cluster(std::vector<std::uint64_t> blocks, Clock start);
  [[nodiscard]] Clock cluster_start() const { return current_->cluster_start; }
  void end_reads(unsigned warp) { current_->lanes[warp].exchanged = timeline_.tick(); }

  // Adds all that comes before the lanes' next steps to the view; or the other way round.
  void add_past(unsigned warp, LaneMask lanes, View& view);
  void learn(unsigned warp, LaneMask lanes, const View& view);
  [[nodiscard]] bool is_in(const View& view, Stamp earlier, std::uint64_t block) const;
  [[nodiscard]] bool has_heard_from(std::uint64_t block, unsigned thread) const;

  // Returns its time. Tick before the next access.
  Clock add_landing(Landing landing);
  [[nodiscard]] const Landing* landing_at(Clock time) const;

  // A short cut: whether the last access that a view has ordered was this one, for the same view.
  [[nodiscard]] bool was_just_in_view(Stamp earlier, unsigned thread) const {
    return earlier == last_in_view_.first && view_of(thread) == last_in_view_.second;
  }

 private:
  using SharedView = std::shared_ptr<const View>;

  // When each of 32 members last synchronised with each other one, directly or through a third.
  struct Meetings {
    Clock all = 0;
    std::vector<PerLane<Clock>> pairs;  // empty until a meeting leaves someone out

    void meet(LaneMask members, LaneMask live, Clock now);
    [[nodiscard]] Clock between(unsigned member, unsigned other) const {
      return pairs.empty() ? all : std::max(all, pairs[member][other]);
    }
  };

  struct WarpOrder {
    Meetings synced;
    Clock exchanged = 0;  // a shuffle or a vote has ended the reads that feed it
    PerLane<Learned> learned{};
    bool lanes_differ = false;  // in what they have learned
  };

  struct BlockOrder {
    std::uint64_t index = 0;
    Meetings warps;
    std::vector<WarpOrder> lanes;
    Clock any_barrier = 0;
    Learned learned_by_any;
    Learned learned_by_all;
    std::unordered_set<std::uint64_t> flag_words;
    Scope widest_release = Scope::none;
    SiteId narrow_acquire = kNoSite;
    std::vector<std::uint64_t> cluster;
    Clock cluster_start = 0;
    std::vector<SharedView> views;  // by thread; empty unless the program is asynchronous
  };

  // The accesses of one block that its fences cover.
  struct Published {
    Clock whole_block = 0;
    std::vector<Clock> threads;
    std::optional<SiteId> narrow_release;
  };
  using PublishedByBlock = std::unordered_map<std::uint64_t, Published>;

  struct Turn {
    Clock start;
    std::uint64_t block;
  };

  [[nodiscard]] const View* view_of(unsigned thread) const {
    return current_->views.empty() ? nullptr : current_->views[thread].get();
  }
  [[nodiscard]] std::size_t first_thread_of(std::uint64_t block) const;
  [[nodiscard]] bool is_in_view_of(unsigned thread, Stamp earlier, std::uint64_t block) const;
  void share_views(LaneMask warps, LaneMask lanes);
  void publish_views(unsigned warp, LaneMask lanes, Scope scope);

  [[nodiscard]] Learned learned_by(unsigned thread) const;
  [[nodiscard]] bool have_met_since(Stamp earlier, std::uint64_t block, unsigned thread) const;
  [[nodiscard]] static bool covers(const PublishedByBlock& all, Stamp earlier, std::uint64_t block);
  [[nodiscard]] bool is_published(Stamp earlier, std::uint64_t block) const;

  Timeline& timeline_;
  Clock launch_start_;
  std::vector<std::unique_ptr<BlockOrder>> slots_;
  BlockOrder* current_ = nullptr;
  std::vector<Turn> turns_;
  PublishedByBlock published_to_block_;
  PublishedByBlock published_to_device_;
  std::vector<Landing> landings_;
  mutable std::pair<Stamp, const View*> last_in_view_;
};

}  // namespace warpup::sim
