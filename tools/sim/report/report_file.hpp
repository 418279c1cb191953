// A Report as text. It needs no library, so that the lessons' tests build on a bare GPU node.
#pragma once

#include <iosfwd>
#include <optional>

#include "sim/report/report.hpp"

namespace warpup::sim {

// Launches are written as they end, so that a long run does not hold them all in memory.
void write_launch(std::ostream& out, const Launch& launch);

// What has been found so far, in case the program is killed.
void write_findings_so_far(std::ostream& out, const std::vector<Finding>& findings);

// Writes the report and the mark that says that the text is complete.
void write_report(std::ostream& out, const Report& report);

// Empty if the text is cut short or malformed, as when the program was killed.
std::optional<Report> read_report(std::istream& in);

// Reads as much as there is: at least the launches that have ended, and the findings. Returns whether that
// was all.
bool read_report_so_far(std::istream& in, Report& report);

}  // namespace warpup::sim
