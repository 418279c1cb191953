// A scenario is a small program that has one mistake, unless it is told to be fixed. Lines that its finding
// must name end in "// FAULT" and the scenario's name. findings_test.cpp runs each both ways.
#pragma once

#include <vector>

#include "../test_support.cuh"

struct Scenario {
  const char* name;
  const char* kind;   // of the finding; empty for a right program that looks like a wrong one
  const char* words;  // that the finding must contain
  const char* file;
  void (*run)(bool fixed);
};

inline std::vector<Scenario>& scenarios() {
  static std::vector<Scenario> all;
  return all;
}

inline bool add_scenario(const Scenario& scenario) {
  scenarios().push_back(scenario);
  return true;
}

#define SCENARIO(name, kind, words)                                                 \
  void name(bool fixed);                                                            \
  const bool name##_is_listed = add_scenario({#name, kind, words, __FILE__, name}); \
  void name([[maybe_unused]] bool fixed)

#define NO_MISTAKE(name) SCENARIO(name, "", "")
