#pragma once

#include <vector>

#include "report/query_printer.hpp"
#include "triage/diagnosis.hpp"

namespace warpcheck {

// A result with no `run` is one that triage itself has just had.
void print_suspect(const QueryPrinter& out, const Result& failure);
void print_trial(const QueryPrinter& out, const Trial& trial);
void print_diagnosis(const QueryPrinter& out, const Result& failure, const std::vector<Trial>& trials,
                     const Diagnosis& diagnosis);

}  // namespace warpcheck
