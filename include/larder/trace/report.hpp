// What a trace found.
#pragma once

#include <larder/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace larder {

struct access_counts {
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t references = 0; ///< From ref(), and every access in the simple mode.

  [[nodiscard]] std::uint64_t total() const { return reads + writes + references; }

  access_counts& operator+=(access_counts const& more) {
    reads += more.reads;
    writes += more.writes;
    references += more.references;
    return *this;
  }
  friend bool operator==(access_counts const&, access_counts const&) = default;
};

/// Plain data on the host, which outlives its trace.
struct trace_report {
  /// Estimated from the samples, for all the accesses.
  struct traffic {
    double useful = 0;  ///< Bytes that the kernel asked for.
    double fetched = 0; ///< Bytes of the sectors or cache lines that hold them.

    /// From 0 to 1; 0 if nothing was sampled.
    [[nodiscard]] double efficiency() const {
      return fetched > useful ? useful / fetched : static_cast<double>(useful > 0);
    }
    traffic& operator+=(traffic const& more) {
      useful += more.useful;
      fetched += more.fetched;
      return *this;
    }
  };

  struct field_info {
    std::string name;
    std::size_t size = 0;               ///< As stored.
    std::vector<std::uint64_t> offsets; ///< In the first few records, from the lowest address.
  };

  struct field_use {
    access_counts counts;
    traffic bytes;                   ///< As if no other field shared its fetches.
    std::vector<std::uint64_t> heat; ///< Estimated accesses to each bin; empty if none was sampled.
  };

  struct scope_use {
    std::string name;
    std::vector<field_use> fields;
    traffic bytes;         ///< With fields that are used together sharing their fetches.
    bool log_full = false; ///< The samples cover only the scope's earlier work.
  };

  struct candidate {
    std::string type; ///< As C++.
    double cost = 0;  ///< Comparable within one report.
  };

  std::string record;
  std::string layout;
  std::string device;
  std::size_t records = 0;
  std::size_t records_per_bin = 1;
  std::size_t fetch_bytes = 0; ///< 32 for the sectors of a warp, 64 for a CPU's cache lines.
  std::vector<field_info> fields;
  std::vector<scope_use> scopes;
  std::vector<candidate> advice; ///< Best first, with the traced layout; empty without samples.

  [[nodiscard]] scope_use const& scope(std::string_view name) const {
    std::string known;
    for (scope_use const& use : scopes) {
      if (use.name == name) {
        return use;
      }
      known += " \"" + use.name + '"';
    }
    throw error("the trace has no scope \"" + std::string{name} + "\"; it has" +
                (known.empty() ? " none" : known));
  }

  /// Of a field such as "pos.x", or summed over a struct or array such as "pos".
  [[nodiscard]] access_counts counts(std::string_view scope_name, std::string_view field) const {
    return sum(scope_name, field).counts;
  }

  [[nodiscard]] double efficiency(std::string_view scope_name, std::string_view field) const {
    return sum(scope_name, field).bytes.efficiency();
  }

  /// Of all the scope's fields together.
  [[nodiscard]] double efficiency(std::string_view scope_name) const {
    return scope(scope_name).bytes.efficiency();
  }

  // These are defined in report_text.hpp and report_json.hpp.
  [[nodiscard]] inline std::string table() const;
  [[nodiscard]] inline std::string json() const;

  /// Writes json() to a file, for `larder report`.
  inline void save(std::string const& path) const;

private:
  [[nodiscard]] field_use sum(std::string_view scope_name, std::string_view wanted) const {
    scope_use const& use = scope(scope_name);
    field_use total;
    bool found = false;
    for (std::size_t i = 0; i != fields.size(); ++i) {
      std::string const& name = fields[i].name;
      if (name == wanted || (name.starts_with(wanted) &&
                             (name[wanted.size()] == '.' || name[wanted.size()] == '['))) {
        total.counts += use.fields[i].counts;
        total.bytes += use.fields[i].bytes;
        found = true;
      }
    }
    if (!found) {
      throw error(record + " has no field \"" + std::string{wanted} + "\"; names look like \"" +
                  fields.front().name + '"');
    }
    return total;
  }
};

} // namespace larder
