// With no argument, lists the scenarios. Otherwise: NAME [fixed].
#include <cstring>

#include "scenario.cuh"

int main(int argc, char** argv) {
  const bool fixed = argc > 2;
  for (const Scenario& scenario : scenarios()) {
    if (argc == 1) {
      std::printf("%s\t%s\t%s\t%s\n", scenario.name, scenario.kind, scenario.words, scenario.file);
    } else if (std::strcmp(scenario.name, argv[1]) == 0) {
      if (std::strstr(scenario.file, "/hopper/") != nullptr) require_hopper();
      scenario.run(fixed);
      if (fixed) finish();
      return 0;
    }
  }
  return argc == 1 ? 0 : 2;
}
