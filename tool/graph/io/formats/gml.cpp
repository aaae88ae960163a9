// GML: nested lists of keys and values, of which these count:
//
//   graph [ node [ id 1 ] edge [ source 1 target 2 ] ]
#include "tool/graph/io/cells.hpp"
#include "tool/graph/io/declared_graph.hpp"
#include "tool/graph/io/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <utility>

namespace larder::tool {
namespace {

/// Brackets, words, and strings in quotes, which may take several lines.
class gml_tokens {
public:
  explicit gml_tokens(line_reader& lines) : lines_(lines) {}

  /// Empty at the end of the file. A string keeps its opening quote, and only its first line.
  std::string next() {
    while ((rest_ = trimmed(rest_)).empty() || rest_.starts_with('#')) {
      if (!lines_.next()) {
        return "";
      }
      rest_ = lines_.line();
    }
    bool const is_string = rest_.starts_with('"');
    std::size_t const end =
        is_string ? rest_.find('"', 1) : std::max<std::size_t>(rest_.find_first_of(" \t[]\""), 1);
    std::string token{rest_.substr(0, end)};
    rest_.remove_prefix(token.size());
    if (is_string) {
      skip_to_closing_quote();
    }
    return token;
  }

private:
  void skip_to_closing_quote() {
    std::size_t const opened = lines_.number();
    while (rest_.find('"') == std::string_view::npos) {
      if (!lines_.next()) {
        lines_.fail(opened, "a quote opens here and never closes");
      }
      rest_ = lines_.line();
    }
    rest_.remove_prefix(rest_.find('"') + 1);
  }

  line_reader& lines_;
  std::string_view rest_; // Of the current line.
};

class gml_reader {
public:
  explicit gml_reader(line_reader& lines) : lines_(lines) {}

  graph_file read() {
    for (std::string key; !(key = lower_case(tokens_.next())).empty();) {
      if (key == "]") {
        close_list();
      } else {
        read_value(key);
      }
    }
    if (depth_ != 0) {
      lines_.fail("the file ends within a list; it is truncated");
    }
    if (!has_graph_) {
      lines_.fail("the file has no list named graph");
    }
    if (auto const problem = graph_.undeclared_end()) {
      lines_.fail(*problem);
    }
    return graph_.finish();
  }

private:
  void read_value(std::string const& key) {
    if (std::isalpha(static_cast<unsigned char>(key.front())) == 0 && key.front() != '_') {
      lines_.fail(fmt::format("expected a key, but found {}", excerpt(key)));
    }
    std::string const value = tokens_.next();
    if (value.empty() || value == "]") {
      lines_.fail(fmt::format("the key {} has no value{}", excerpt(key),
                              value.empty() ? "; the file is truncated" : ""));
    }
    if (value == "[") {
      open_list(key);
    } else if (depth_ == 2 && key == (item_ == "node" ? "id" : "source")) {
      set_id(first_id_, key, value);
    } else if (depth_ == 2 && key == "target") {
      set_id(target_, key, value);
    }
  }

  /// Ids are numbers by the specification, but some writers use strings.
  void set_id(std::optional<std::string>& id, std::string const& key,
              std::string const& value) const {
    if (id && (item_ == "edge" || (item_ == "node" && key == "id"))) {
      lines_.fail(fmt::format("the {} has a second {}", item_, key));
    }
    std::optional<std::uint64_t> const number = whole_number_in(value);
    id = number ? std::to_string(*number) : value.substr(value.starts_with('"') ? 1 : 0);
  }

  void open_list(std::string const& key) {
    if (depth_ == 0) {
      in_graph_ = key == "graph";
      if (in_graph_ && std::exchange(has_graph_, true)) {
        lines_.fail("a second graph starts here; save each in a file of its own");
      }
    } else if (depth_ == 1) {
      item_ = in_graph_ ? key : "";
      first_id_.reset();
      target_.reset();
    }
    ++depth_;
  }

  void close_list() {
    if (depth_ == 0) {
      lines_.fail("this ] closes no list");
    }
    if (--depth_ != 1) {
      return;
    }
    if (item_ == "node" && !first_id_) {
      lines_.fail("the node has no id");
    } else if (item_ == "node" && first_id_ && !graph_.add_node(*first_id_, lines_.number())) {
      lines_.fail(fmt::format("a second node has the id {}", excerpt(*first_id_)));
    } else if (item_ == "edge" && first_id_ && target_) {
      graph_.add_edge(*first_id_, *target_, lines_.number());
    } else if (item_ == "edge") {
      lines_.fail("the edge lacks its source or its target");
    }
  }

  line_reader& lines_;
  gml_tokens tokens_{lines_};
  declared_graph graph_{lines_};
  std::size_t depth_ = 0; // 1 in the graph, and 2 in a node or an edge.
  bool has_graph_ = false;
  bool in_graph_ = false;
  std::string item_;                    // The key of the list at depth 2.
  std::optional<std::string> first_id_; // A node's id, or an edge's source.
  std::optional<std::string> target_;
};

bool is_gml_mark(std::string_view text) {
  auto const is_key_before = [&](std::string_view key, char value) {
    std::size_t const next = text.find_first_not_of(" \t\r\n", key.size());
    return text.starts_with(key) && next != std::string_view::npos && text[next] == value;
  };
  return is_key_before("graph", '[') || is_key_before("creator", '"');
}

graph_file read_gml(graph_source const& source) { return gml_reader{source.lines}.read(); }

format_registration const gml_format{{.name = "gml", .read = read_gml, .is_mark = is_gml_mark}};

} // namespace
} // namespace larder::tool
