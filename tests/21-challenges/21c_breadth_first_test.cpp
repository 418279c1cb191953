#include <array>
#include <numeric>
#include <ostream>
#include <utility>

#include "../../lessons/common/csr_graph.hpp"
#include "challenges.hpp"

namespace warpup::harness {
namespace {

const Function<void(CsrGraph, int, int*, void*)> breadth_first(
    "void breadth_first(CsrGraph graph, int source, int* distances, void* workspace)");

enum class Form : std::uint8_t { kRandom, kPath, kLayers, kHub, kFan };

struct Network {
  Form form;
  int vertices;
  int size;  // edges for each vertex, or the vertices of the path, of a layer, around the hub or in the fan
};

std::ostream& operator<<(std::ostream& out, const Network& network) {
  out << network.vertices << (network.vertices == 1 ? " vertex, " : " vertices, ");
  if (network.form == Form::kRandom) return out << network.size * network.vertices << " random edges";
  if (network.form == Form::kPath) return out << "a path through " << network.size << " of them";
  if (network.form == Form::kLayers) return out << "in fully connected layers of " << network.size;
  if (network.form == Form::kFan) return out << network.size << " of them at distance 1";
  return out << "one with " << network.size << " edges";
}

using Edges = std::vector<std::pair<int, int>>;

// The search starts from vertex 0.
Edges edges_of(const Network& network) {
  const auto [form, vertices, size] = network;
  Edges edges;
  if (form == Form::kRandom && size > 0) {
    const std::vector<int> ends = random_ints(2ULL * size * vertices, 0, vertices - 1);
    for (std::size_t i = 0; i < ends.size(); i += 2) edges.emplace_back(ends[i], ends[i + 1]);
    edges.front() = {0, vertices / 2};
  } else if (form == Form::kPath) {
    for (int v = 0; v < size; ++v) edges.emplace_back(v, (v + 1) % size);
  } else if (form == Form::kLayers) {
    for (int i = 0; i < (vertices - size) * size; ++i)
      edges.emplace_back(i / size, (((i / size / size) + 1) * size) + (i % size));
  } else if (form == Form::kHub) {
    // The hub is not the source, and shares its level with vertices that have few edges.
    edges = {{0, 1}, {0, 2}, {0, 3}, {1, 0}, {3, 4}, {size + 3, vertices - 1}};
    for (int v = 4; v < size + 4; ++v) edges.emplace_back(2, v);
  } else if (form == Form::kFan) {
    // The other vertices are at distance 2. Their parents are spread evenly over the fan.
    for (int v = 1; v < vertices; ++v)
      edges.emplace_back(v <= size ? 0 : (v - size) * (size / (vertices - size)), v);
  }
  return edges;
}

struct HostGraph {
  int source;
  std::vector<int> offsets;
  std::vector<int> targets;

  // Vertices are renumbered, so that no order of visiting them is right by luck.
  explicit HostGraph(const Network& network) : offsets(network.vertices + 1) {
    const int shift = random_ints(1, 1, network.vertices).front();
    const auto renumbered = [&](std::int64_t v) {
      return static_cast<int>(((v * 7919) + shift) % network.vertices);
    };
    source = renumbered(0);
    Edges edges = edges_of(network);
    for (auto& [from, to] : edges) std::tie(from, to) = std::pair(renumbered(from), renumbered(to));
    std::ranges::stable_sort(edges, {}, &Edges::value_type::first);
    for (const auto& [from, to] : edges) {
      ++offsets[from + 1];
      targets.push_back(to);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  [[nodiscard]] std::vector<int> distances() const {
    std::vector<int> found(offsets.size() - 1, -1);
    found[source] = 0;
    std::vector<int> queue{source};
    for (std::size_t i = 0; i < queue.size(); ++i) {
      for (int edge = offsets[queue[i]]; edge < offsets[queue[i] + 1]; ++edge) {
        if (found[targets[edge]] >= 0) continue;
        found[targets[edge]] = found[queue[i]] + 1;
        queue.push_back(targets[edge]);
      }
    }
    return found;
  }
};

struct Search {
  explicit Search(const Network& network)
      : graph(network),
        offsets(device_input("graph.offsets", graph.offsets)),
        targets(device_input("graph.targets", graph.targets)),
        distances(device_output<int>("distances", network.vertices)),
        workspace(workspace_of(workspace_bytes(16, distances.size() + targets.size()))) {}

  void operator()() const {
    breadth_first({static_cast<int>(distances.size()), static_cast<int>(targets.size()), offsets, targets},
                  graph.source, distances, workspace.data());
  }

  HostGraph graph;
  Array<int> offsets;
  Array<int> targets;
  Array<int> distances;
  Array<int> workspace;
};

const char* why_distance_is(int actual, int expected) {
  if (expected < 0)
    return "No path leads there, so it must be -1. An edge can be followed in one direction only.";
  if (expected == 0) return "The source is at distance 0, even if an edge leads back to it.";
  if (actual < 0) {
    return "All nearer vertices are right, but this one was never reached. Does the grid cover the whole "
           "frontier, is every edge followed, and does the search go on until a level is empty?";
  }
  return "All nearer vertices are right. A vertex gets its distance once, from the first level that reaches "
         "it, and a level must end before the next begins.";
}

// Shows the wrong vertex that is nearest to the source, since the others may only follow from it.
void expect_distances(const Search& search, const std::vector<int>& expected) {
  const std::span<const int> actual = search.distances.values();
  std::vector<std::size_t> wrong;
  for (std::size_t v = 0; v < actual.size(); ++v) {
    if (actual[v] != expected[v]) wrong.push_back(v);
  }
  if (wrong.empty()) return;
  const std::size_t v =
      std::ranges::min(wrong, {}, [&](std::size_t i) { return static_cast<unsigned>(expected[i]); });
  const bool is_unset = is_poison(std::as_bytes(actual.subspan(v, 1)));
  expect_result(false,
                text("distances[", v, "] ", is_unset ? "was never written" : text("is ", actual[v]),
                     ", but should be ", expected[v]),
                text("The source is vertex ", search.graph.source, '.'),
                why_distance_is(actual[v], expected[v]));
}

void expect_budgets(const Run& run, const Network& network) {
  constexpr std::uint64_t kMostByOneThread = 8000;
  if (network.form == Form::kRandom) {
    expect_shared_work(run, kMostByOneThread, 4);
  } else if (network.form == Form::kPath) {
    expect_at_most(
        run, &Counters::global_load_lanes, 20ULL * network.vertices, "loads from global memory",
        "Each level has one vertex here. Does it look at all vertices, or launch a thread for each? Keep a "
        "list of the vertices that the level before has reached.",
        "a frontier queue");
  } else {
    expect_balance(run, kMostByOneThread, "Let a warp or a block share the edges of a vertex that has many.");
  }
}

// The simulator suggests a barrier or a fence for a race, and in a search those are seldom the fix.
void add_causes_in_a_search(sim::Finding& finding) {
  const bool is_race = finding.kind == FindingKind::race;
  if (is_race && finding.facts.buffer == "distances") {
    finding.cause =
        "This is a data race, even if the result is right. If one line tests whether a vertex has been "
        "reached, no barrier can fix that. Test and set the distance in one step, with an atomic such as "
        "atomicCAS, and drop the plain load. If one line sets a starting value, do that in an earlier "
        "launch.";
  } else if (finding.facts.buffer == "workspace" && (is_race || finding.kind == FindingKind::out_of_bounds)) {
    finding.cause = text(
        "Has a list of vertices outgrown its part of the workspace? It can, if more than one "
        "edge adds the same vertex.",
        finding.cause.empty() ? "" : " If not, there is another possible cause. ", finding.cause);
  }
}

Run run_with_causes(const Setting& setting, const Search& search) {
  const auto add_causes = [] { std::ranges::for_each(current_case().findings, add_causes_in_a_search); };
  try {
    Run run = run_answer(setting, search);
    add_causes();
    return run;
  } catch (...) {  // a bad access ends the case
    add_causes();
    throw;
  }
}

void check_network(const Network& network) {
  const Search search(network);
  describe_case(text(network), 4 * (search.distances.size() + search.targets.size()));
  if (network.vertices == 1 || network.size == 0) mark_trivial();
  // Each level may cost a launch of a million threads, however few vertices it has.
  const int levels = network.form == Form::kPath ? network.size : 0;

  const Run run = run_with_causes({.extra_elements = kFixedCost + (8000ULL * levels)}, search);

  const std::vector<int> expected = search.graph.distances();
  expect_distances(search, expected);
  // Every vertex that is reached takes the load of at least one target.
  const auto reached = std::ranges::count_if(expected, [](int distance) { return distance > 0; });
  const bool has_budgets = network.vertices >= 20'000 && network.form != Form::kFan;
  if (reached > 0) expect_own_work(run, sizeof(int) * reached, has_budgets && network.form == Form::kRandom);
  if (has_budgets) expect_budgets(run, network);
}

class BreadthFirst : public testing::TestWithParam<Network> {};

TEST_P(BreadthFirst, FindsEveryDistance) { check_network(GetParam()); }

constexpr auto kNetworks = std::to_array<Network>({
    {Form::kRandom, 1, 0},
    {Form::kRandom, 1, 2},
    {Form::kRandom, 5, 0},
    {Form::kPath, 6, 4},
    {Form::kRandom, 12, 2},
    {Form::kHub, 40, 33},
    {Form::kRandom, 257, 40},
    {Form::kLayers, 350, 70},
    {Form::kPath, 1100, 1100},
    {Form::kHub, 20'010, 20'000},
    {Form::kRandom, 30'000, 5},
    {Form::kPath, 1 << 20, 24},
    {Form::kFan, 544'000, 540'000},  // a frontier too wide for 65,535 blocks of 8 warps
});

INSTANTIATE_TEST_SUITE_P(Networks, BreadthFirst, testing::ValuesIn(kNetworks));

TEST(BreadthFirstFailure, Throws) {
  SIMULATOR_ONLY();
  const Search search({Form::kPath, 6, 3});
  expect_reports_failures([&] { search(); });
}

const Variations variations(check_network, {Form::kRandom, 12, 2}, {Form::kRandom, 4001, 4}, "distances");

TEST_LARGEST_SIZE(largest, "2^28 vertices without edges") {
  constexpr int kVertices = 1 << 28;
  breadth_first({kVertices, 0, device_zeros<int>("graph.offsets", kVertices + 1),
                 device_zeros<int>("graph.targets", 1)},
                kVertices - 1, device_zeros<int>("distances", kVertices, Need::kAllWritten),
                device_zeros<char>("workspace", workspace_bytes(16, kVertices)));
}

}  // namespace
}  // namespace warpup::harness
