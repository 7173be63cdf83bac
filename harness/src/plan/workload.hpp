#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/config.hpp"
#include "model/run_part.hpp"
#include "plan/product_source.hpp"

namespace warpcheck {

// The cases and the matrix of a run. load_sources() or load_bundle() fills in everything but the matrix's devices.
struct Workload {
  explicit Workload(Config settings);
  // Makes a workload for a single case of `whole`, which shares the products of `whole`.
  Workload(const Workload& whole, Case instance, Matrix lanes);

  // Throws an InputError if no case is chosen.
  void take_cases(std::vector<Case> chosen, const Selection& selection);
  // Returns what git says has changed since `revision`.
  std::string uncommitted_edits() const;
  bool needs_toolkit() const;
  // Returns the tests that were named without their case, each of which one of several suites must have.
  std::multimap<std::string, std::string> tests_to_find() const;
  // Adds a gap if a case needs a toolkit and there is none.
  void require_a_toolkit();

  Config config;
  Cache cache;
  Compilers compilers;
  std::shared_ptr<ProductSource> products;

  std::vector<Case> cases;
  fs::path defaults_file;  // the config that gave the cases their defaults; a bundle has its own
  Matrix matrix;
  std::string revision;  // the git commit of the cases, if they have one
  CommitPlace commit;
  std::vector<std::string> gaps;            // toolkits and targets that were asked for and are missing
  std::vector<std::string> named_toolkits;  // see RunPart
  std::vector<std::string> named_targets;
};

void load_sources(Workload& workload, const std::vector<std::string>& wanted, const Selection& selection);

// Notes the toolkits and targets of the matrix that must check something. These are the ones that flags name, and the
// config's unless a flag narrows the matrix in another way.
void note_what_was_named(Workload& workload, const Selection& selection);

}  // namespace warpcheck
