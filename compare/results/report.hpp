#pragma once
// Results together with what a command adds to them. Every printer takes this.

#include <map>
#include <string>
#include <vector>

#include "crosskern/results.hpp"

namespace crosskern::report {

/// The present time in UTC, as a document spells it.
std::string time_now();

struct Report {
  Results results;
  std::vector<std::string> command{};  ///< The arguments, without the program

  /// A command's own keys of the document, each with its value as JSON text.
  std::map<std::string, std::string> extras{};

  /// The same for the rows, each as the text of an object. It is parallel to the records, or short.
  std::vector<std::string> row_extras{};

  std::string time = time_now();
  std::string system{};  ///< What note_system() found, as JSON text
};

/// The sentences that open every printed form of `results`.
std::vector<std::string> findings_of(const Results& results);

/// Adds the rows of another part of the same run, and brings the findings up to date.
void append(Results& results, Results more);

}  // namespace crosskern::report
