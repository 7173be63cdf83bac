#pragma once

#include <vector>

#include "report/query_printer.hpp"
#include "report/result_words.hpp"
#include "triage/diagnosis.hpp"

namespace warpcheck {

// Prints the failure under triage. Its `run` is empty if triage produced the result itself instead of reading the
// history.
void print_suspect(const QueryPrinter& out, const Result& failure);
void print_trial(const QueryPrinter& out, const Trial& trial);
void print_diagnosis(const QueryPrinter& out, const Result& failure, const std::vector<Trial>& trials,
                     const Diagnosis& diagnosis, Rerun rerun = {});

}  // namespace warpcheck
