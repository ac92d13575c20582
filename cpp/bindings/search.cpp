// What the engines need of the batch search, and a way for the tests to drive it.
#include "bindings/search.hpp"

#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>

#include "neighbors/batch_search.hpp"
#include "strategies/on_points.hpp"

namespace fasthclust {
namespace {

// Codes, and a row of bytes for each.
using Rows = std::pair<Array<Code>, Array<std::int8_t>>;
using Space = std::tuple<Index, bool, double>;

class PythonEngine final : public Engine {
 public:
  explicit PythonEngine(py::handle engine)
      : engine_(engine), least_products_(engine.attr("least_products").cast<double>()) {}

  double least_products() const override { return least_products_; }

  Answer scan(Index key, const CodeTable& table, const CodeTable& queries, Index width, const Report& report) override {
    const py::gil_scoped_acquire gil;
    const auto view = [](const CodeTable& codes) { return py::cast(&codes, py::return_value_policy::reference); };
    const auto [proposals, floors] =
        engine_
            .attr("scan")(key, view(table), &queries == &table ? py::none() : view(queries), width,
                          py::cpp_function(report))
            .cast<std::pair<Array<std::int32_t>, Array<double>>>();
    if (proposals.size() != 2 * width * queries.count() || floors.size() != queries.count()) {
      throw py::value_error("the engine's answer has the wrong shape");
    }
    const auto* first = reinterpret_cast<const Proposal*>(proposals.data());
    return {{first, first + width * queries.count()}, {floors.data(), floors.data() + floors.size()}};
  }

  void give_way(const char* reason) override {
    const py::gil_scoped_acquire gil;
    engine_.attr("gave_way_because") = reason;
  }

 private:
  py::handle engine_;
  double least_products_;
};

Array<Id> keys_of(const CodeTable& table) {
  Array<Id> keys({table.count(), Index{3}});
  Id* out = keys.mutable_data();
  for (Index place = 0; place < table.count(); ++place) {
    const Code& code = table[place];
    out = std::ranges::copy(std::array{code.id, static_cast<Id>(code.edition), code.group}, out).out;
  }
  return keys;
}

Rows rows_of(const CodeTable& table, const Array<Index>& places) {
  const Index words = table.space().words();
  Rows rows{Array<Code>(places.size()), Array<std::int8_t>({Index{places.size()}, 4 * words})};
  Code* codes = rows.first.mutable_data();
  std::int8_t* bytes = rows.second.mutable_data();
  for (const Index place : std::span(places.data(), places.size())) {
    if (place < 0 || place >= table.count()) throw py::index_error("no such place");
    *codes++ = table[place];
    const Word* column = table.words_at(place);
    for (Index k = 0; k < words; ++k, bytes += sizeof(Word)) std::memcpy(bytes, column + k * strip_width, sizeof(Word));
  }
  return rows;
}

void check_shape(const Rows& rows, const CodeSpace& space) {
  if (rows.second.size() != rows.first.size() * 4 * space.words()) throw py::value_error("each code needs its bytes");
}

// Sets the places from `place` on.
void fill(CodeTable& table, Index place, const Rows& rows, Index begin, Index end) {
  const Index words = table.space().words();
  std::vector<Word> row(words);
  // NumPy does not align records, and those that Dask has unpickled in place may lie anywhere.
  const auto* records = static_cast<const char*>(rows.first.py::array::data());
  for (Index i = begin; i < end; ++i, ++place) {
    std::memcpy(row.data(), rows.second.data() + i * 4 * words, words * sizeof(Word));
    Code code{};
    std::memcpy(&code, records + i * sizeof(Code), sizeof(Code));
    table.set(place, code, row.data());
    table.admit(place);
  }
}

CodeSpace space_from(const Space& space) { return {std::get<0>(space), std::get<1>(space), std::get<2>(space)}; }

// A list of `width` for each limit, with only spare entries.
Array<Candidate> spare_lists(const Array<double>& limits, Index width) {
  if (width < 1) throw py::value_error("a list needs an entry");
  Array<Candidate> lists({Index{limits.size()}, width});
  for (Index q = 0; q < limits.size(); ++q) BoundLists{lists.mutable_data(), width}[q].clear(limits.data()[q]);
  return lists;
}

// Runs on one thread, while `watch` may stop it by raising an exception.
void run_scan(const py::object& watch, const std::function<void(Team&)>& job) { run_job(infinity, 1, watch, job); }

Array<Candidate> scan_queries(const Space& given, const Rows& queries, const std::vector<Rows>& shards, Index width,
                              const py::object& watch) {
  const CodeSpace space = space_from(given);
  const Index count = queries.first.size();
  Index places = 0;
  check_shape(queries, space);
  for (const Rows& shard : shards) {
    check_shape(shard, space);
    places += shard.first.size();
  }
  Array<Candidate> result = spare_lists(Array<double>(count, std::vector(count, infinity).data()), width);
  const BoundLists lists{result.mutable_data(), width};
  run_scan(watch, [&](Team& team) {
    Codes table{{space, places}, {}};
    Index place = 0;
    for (const Rows& shard : shards) {
      fill(table.full, place, shard, 0, shard.first.size());
      place += shard.first.size();
    }
    Codes block;
    team.for_ranges(count, CodeScan::most_queries, [&](Index begin, Index end, int) {
      block.full.reset(space, end - begin);
      fill(block.full, 0, queries, begin, end);
      CodeScan(nullptr, team)
          .across(block, 0, end - begin, table, {0, ceil_div(places, panel_width)}, lists.from(begin));
    });
  });
  return result;
}

// The lists of the first shard's codes, and then of the second's.
Array<Candidate> scan_pairs(const Space& given, const Rows& first, const std::optional<Rows>& second,
                            const Array<double>& limits, Index width, const py::object& watch) {
  const CodeSpace space = space_from(given);
  const Index count = first.first.size();
  const Index others = second ? second->first.size() : 0;
  check_shape(first, space);
  if (second) check_shape(*second, space);
  if (limits.size() != count + others) throw py::value_error("each code needs a limit");
  Array<Candidate> result = spare_lists(limits, width);
  Candidate* heaps = result.mutable_data();
  run_scan(watch, [&](Team& team) {
    const Index split = second ? round_up(count, panel_width) : count;
    Codes table{{space, split + others}, {}};
    fill(table.full, 0, first, 0, count);
    if (!second) return CodeScan(nullptr, team).pairs(table, {heaps, width}, [](double) {});
    for (Index place = count; place < split; ++place) table.full.clear(place);
    fill(table.full, split, *second, 0, others);
    std::vector<Id> slots(round_up(split + others, panel_width));  // The last panel is read whole.
    std::iota(slots.begin(), slots.begin() + count, 0);
    std::iota(slots.begin() + split, slots.begin() + split + others, count);
    CodeScan(nullptr, team).pairs_across(table, count, {heaps, width, slots.data()});
  });
  return result;
}

// Merges to make, then groups to set if there are any, and then queries with the length of their lists.
using Step = std::tuple<std::vector<std::pair<Id, Id>>, std::vector<Id>, std::vector<Id>, Index>;

// For each step, a row for each query: the bound of each cluster, or NaN if it is not listed; its dissimilarity, or NaN
// if it is gone; and the floor. The tests alone call this, with valid steps.
using Searched = std::tuple<Array<double>, Array<double>, Array<double>>;

std::vector<Searched> trace_search(const Dissimilarities& source, std::string_view method,
                                   const std::vector<Step>& steps, py::handle python_engine, int threads) {
  const Index n = source.size();
  const Update rule = rule_named(method);
  const auto engine = python_engine.is_none() ? nullptr : std::make_unique<PythonEngine>(python_engine);
  std::vector<Searched> results;
  for (const Step& step : steps) {
    const Index count = std::ssize(std::get<2>(step));
    results.emplace_back(Array<double>({count, n}), Array<double>({count, n}), Array<double>(count));
  }
  run_job(infinity, threads, py::none(), [&](Team& team) {
    constexpr double absent = std::numeric_limits<double>::quiet_NaN();
    std::vector<Id> rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    Centroids centroids(source.embedding().value(), rows, {}, rule, team);
    const auto search = make_batch_search(centroids, team, engine.get());
    std::vector<bool> gone(n);
    std::vector<Index> row_of(n);
    for (std::size_t s = 0; s < steps.size(); ++s) {
      const auto& [merges, groups, queries, length] = steps[s];
      for (const auto& [a, b] : merges) {
        centroids.merge(a, b);
        gone[a] = true;
        search->follow(std::array{Merge{a, b, 0}});
      }
      if (!groups.empty()) search->regroup(groups);
      for (Index row = 0; row < std::ssize(queries); ++row) row_of[queries[row]] = row;
      search->search(queries, length, [&](Id x, std::span<const Neighbor> found, double floor) {
        double* bounds = std::get<0>(results[s]).mutable_data(row_of[x]);
        double* distances = std::get<1>(results[s]).mutable_data(row_of[x]);
        std::fill_n(bounds, n, absent);
        for (const Neighbor& y : found) bounds[y.id] = y.distance;
        for (Id y = 0; y < n; ++y) distances[y] = gone[y] || y == x ? absent : centroids.distance(x, y, infinity);
        std::get<2>(results[s]).mutable_data()[row_of[x]] = floor;
      });
    }
  });
  return results;
}

}  // namespace

std::unique_ptr<Engine> attach_engine(py::handle engine, const Dissimilarities& source, Options& options) {
  if (engine.is_none()) return nullptr;
  const Job job(CheckedView(source), options);
  Reason reason = lacks_points(job);
  if (reason == nullptr && index_for(job) == SpatialIndex::kd_tree)
    reason = "so few features need no search of all pairs";
  if (reason != nullptr) {
    throw py::value_error(std::string("An engine cannot serve this clustering, because ") + reason +
                          ". Leave out engine=.");
  }
  auto attached = std::make_unique<PythonEngine>(engine);
  options.engine = attached.get();
  return attached;
}

void bind_search(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Code, length, square, inverse, angle, blur, term, sum, edition, id, group);
  PYBIND11_NUMPY_DTYPE(Candidate, bound, id, product);
  py::class_<CodeTable>(module, "CodeTable")
      .def_property_readonly(
          "space",
          [](const CodeTable& table) { return Space{table.space().features, table.space().ward, table.space().unit}; })
      .def("__len__", &CodeTable::count)
      .def("keys", &keys_of)
      .def("rows", &rows_of, py::arg("places"));
  module.def("scan_queries", &scan_queries, py::arg("space"), py::arg("queries"), py::arg("shards"), py::arg("width"),
             py::arg("watch"));
  module.def("scan_pairs", &scan_pairs, py::arg("space"), py::arg("first"), py::arg("second"), py::arg("limits"),
             py::arg("width"), py::arg("watch"));
  module.def("trace_search", &trace_search, py::arg("source"), py::arg("method"), py::arg("steps"), py::arg("engine"),
             py::arg("threads"));
}

}  // namespace fasthclust
