#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "model/result.hpp"

namespace warpcheck {

struct ResultField {
  std::string_view name;
  std::variant<std::string Result::*, Status Result::*, Cause Result::*, std::optional<std::int64_t> Result::*,
               std::optional<double> Result::*>
      member;
};

// The fields of a Result, in the order of a record's line.
inline constexpr auto result_fields = std::to_array<ResultField>({
    {"run", &Result::run},
    {"started", &Result::started},
    {"label", &Result::label},
    {"revision", &Result::revision},
    {"case_name", &Result::case_name},
    {"case_hash", &Result::case_hash},
    {"toolkit", &Result::toolkit},
    {"toolkit_version", &Result::toolkit_version},
    {"arch", &Result::arch},
    {"host", &Result::host},
    {"device", &Result::device},
    {"device_name", &Result::device_name},
    {"cc", &Result::cc},
    {"driver", &Result::driver},
    {"status", &Result::status},
    {"cause", &Result::cause},
    {"detail", &Result::detail},
    {"attempts", &Result::attempts},
    {"max_ulp", &Result::max_ulp},
    {"output_hash", &Result::output_hash},
    {"code_hash", &Result::code_hash},
    {"registers", &Result::registers},
    {"spill_bytes", &Result::spill_bytes},
    {"time_ms", &Result::time_ms},
    {"kernel_driver", &Result::kernel_driver},
    {"driver_name", &Result::driver_name},
    {"test", &Result::test},
    {"duration_ms", &Result::duration_ms},
    {"gpus", &Result::gpus},
    {"gpu_share", &Result::gpu_share},
    {"output", &Result::output},
});
// The columns of the view `results`, which are all the fields but `output`.
inline constexpr auto result_columns = std::span(result_fields).first<result_fields.size() - 1>();

// Returns an empty string if the field does not apply to the result.
std::string field_text(const Result& result, const ResultField& field);

// The statuses, in the order of their ids in the table `statuses`.
inline constexpr std::array all_statuses{Status::pass,  Status::built, Status::fail, Status::flaky,
                                         Status::xfail, Status::xpass, Status::skip, Status::error};
constexpr std::size_t id_of(Status status) { return static_cast<std::size_t>(status); }

}  // namespace warpcheck
