// A report as JSON, for `larder report`.
#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/core/version.hpp>
#include <larder/platform/loop_hints.hpp>
#include <larder/trace/report.hpp>
#include <larder/trace/report_text.hpp>

#include <cerrno>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace larder {
namespace detail {

inline constexpr std::string_view trace_format = "larder-trace";
inline constexpr int trace_format_version = 1;

LARDER_DETAIL_COLD inline std::string json_string(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "\"";
  for (char const letter : text) {
    auto const code = static_cast<unsigned char>(letter);
    if (code < 0x20 || letter == '"' || letter == '\\') {
      quoted += {'\\', 'u', '0', '0', digits[code / 16U], digits[code % 16U]};
    } else {
      quoted += letter;
    }
  }
  return quoted + '"';
}

template <class T, class Write>
std::string json_list(std::vector<T> const& items, char const* lead, Write const& write) {
  std::string text = "[";
  for (T const& item : items) {
    text += text.size() == 1 ? "" : ",";
    text += lead + write(item);
  }
  return text + ']';
}

LARDER_DETAIL_COLD inline std::string json_numbers(std::vector<u64> const& numbers) {
  return json_list(numbers, "", [](u64 number) { return std::to_string(number); });
}

LARDER_DETAIL_COLD inline std::string json_traffic(trace_report::traffic const& bytes) {
  return "\"useful_bytes\": " + whole_text(bytes.useful) +
         ", \"fetched_bytes\": " + whole_text(bytes.fetched);
}

LARDER_DETAIL_COLD inline std::string json_scope(trace_report::scope_use const& scope) {
  auto const use = [](trace_report::field_use const& field) {
    return "{\"reads\": " + std::to_string(field.counts.reads) +
           ", \"writes\": " + std::to_string(field.counts.writes) +
           ", \"references\": " + std::to_string(field.counts.references) + ", " +
           json_traffic(field.bytes) + ", \"heat\": " + json_numbers(field.heat) + '}';
  };
  return "{\"name\": " + json_string(scope.name) + ", " + json_traffic(scope.bytes) +
         ", \"log_full\": " + (scope.log_full ? "true" : "false") +
         ", \"fields\": " + json_list(scope.fields, "\n      ", use) + '}';
}

} // namespace detail

LARDER_DETAIL_COLD inline std::string trace_report::json() const {
  using namespace detail;
  auto const field = [](field_info const& info) {
    return "{\"name\": " + json_string(info.name) + ", \"size\": " + std::to_string(info.size) +
           ", \"offsets\": " + json_numbers(info.offsets) + '}';
  };
  auto const option = [](candidate const& ranked) {
    return "{\"type\": " + json_string(ranked.type) + ", \"cost\": " + whole_text(ranked.cost) +
           '}';
  };
  return "{\n  \"format\": " + json_string(trace_format) +
         ",\n  \"format_version\": " + std::to_string(trace_format_version) +
         ",\n  \"larder_version\": " + json_string(version) +
         ",\n  \"record\": " + json_string(record) + ",\n  \"layout\": " + json_string(layout) +
         ",\n  \"device\": " + json_string(device) +
         ",\n  \"records\": " + std::to_string(records) +
         ",\n  \"records_per_bin\": " + std::to_string(records_per_bin) +
         ",\n  \"fetch_bytes\": " + std::to_string(fetch_bytes) +
         ",\n  \"fields\": " + json_list(fields, "\n    ", field) +
         ",\n  \"scopes\": " + json_list(scopes, "\n    ", json_scope) +
         ",\n  \"advice\": " + json_list(advice, "\n    ", option) + "\n}\n";
}

LARDER_DETAIL_COLD inline void trace_report::save(std::string const& path) const {
  if (!(std::ofstream{path} << json() << std::flush)) {
    throw error("cannot write " + path + ": " + std::generic_category().message(errno));
  }
}

} // namespace larder
