#include "ocltune/tuner/replay/sweep_replay.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/replay/recording_runner.hpp"

namespace ocltune {
namespace {

struct RecordedShape {
  Scope sizes;
  /// By the point without its sizes.
  RowIndex rows;
  double optimum = HUGE_VAL;
};

/// A recording whose size columns have been taken out of its points.
struct RecordedSweep {
  Space space;
  std::vector<RecordedShape> shapes;
};

std::vector<bool> size_columns(const std::vector<Parameter>& columns,
                               const std::vector<std::string>& sizes) {
  std::vector<std::string> names;
  for (const Parameter& column : columns) names.push_back(column.name);
  std::vector<bool> is_size(columns.size());
  for (const std::string& name : sizes) {
    const std::size_t column = std::ranges::find(names, name) - names.begin();
    if (column == names.size()) throw unknown_name("column", name, names);
    for (const Value& value : columns[column].values) {
      if (value.is_number() && value.number() >= 0) continue;
      throw Error("the size " + name + " has the value " + in_quotes(value.text()) +
                  "; a size is a number from 0 up");
    }
    is_size[column] = true;
  }
  if (std::ranges::count(is_size, false) == 0)
    throw Error("every column is a size; leave a parameter to tune");
  return is_size;
}

RecordedSweep split_by_shape(const Recording& recording, const std::vector<std::string>& sizes) {
  const std::vector<Parameter>& columns = recording.space.parameters();
  const std::vector<bool> is_size = size_columns(columns, sizes);
  std::vector<Parameter> parameters;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (!is_size[column]) parameters.push_back(columns[column]);
  }
  PointList points(parameters.size());
  std::map<Scope, RecordedShape> by_sizes;
  for (std::size_t row = 0; row < recording.rows.size(); ++row) {
    const Observation& trial = recording.rows[row];
    Scope shape_sizes;
    Point point;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (is_size[column]) {
        shape_sizes[columns[column].name] = columns[column].values[trial.point[column]];
      } else {
        point.push_back(trial.point[column]);
      }
    }
    if (trial.status == Status::ok && trial.value <= 0) {
      throw Error("a search over sizes needs times, or other costs above zero");
    }
    points.push_back(point);
    RecordedShape& shape =
        by_sizes.try_emplace(shape_sizes, RecordedShape{shape_sizes}).first->second;
    if (shape.rows.try_emplace(point, row).second && trial.status == Status::ok) {
      shape.optimum = std::min(shape.optimum, trial.value);
    }
  }
  RecordedSweep sweep{Space(parameters, points)};
  for (auto& entry : by_sizes) sweep.shapes.push_back(std::move(entry.second));
  return sweep;
}

double score_at(const Recording& recording, const RecordedShape& shape, const Point& point) {
  const auto found = shape.rows.find(point);
  if (found == shape.rows.end()) return 0;
  const Observation& trial = recording.rows[found->second];
  if (trial.status != Status::ok) return 0;
  return trial.value == shape.optimum ? 1 : shape.optimum / trial.value;
}

SweepReplayRun run_once(const Recording& recording, const RecordedSweep& sweep,
                        const SweepReplaySettings& settings, std::uint64_t seed) {
  const std::size_t count = sweep.shapes.size();
  const auto withheld = std::lround(settings.withheld_share * static_cast<double>(count));
  std::vector<const RecordedShape*> all;
  for (const RecordedShape& shape : sweep.shapes) all.push_back(&shape);
  std::vector<const RecordedShape*> searched;
  Random random(seed);
  std::ranges::sample(all, std::back_inserter(searched),
                      std::max<std::ptrdiff_t>(std::ssize(all) - withheld, 1), random);
  std::vector<Shape> shapes;
  for (const RecordedShape* shape : searched) shapes.push_back({shape->sizes});

  const auto is_recorded = [&](std::size_t shape, const Point& point) {
    return searched[shape]->rows.contains(point);
  };
  SweepSearch search(sweep.space, shapes, {seed, settings.trials, is_recorded});
  SweepReplayRun run;
  while (run.rows.size() < settings.trials) {
    const std::vector<SweepPick> picks =
        search.ask(std::min(settings.batch, settings.trials - run.rows.size()));
    if (picks.empty()) break;
    for (const auto& [shape, point] : picks) {
      Observation trial = recording.rows[run.rows.emplace_back(searched[shape]->rows.at(point))];
      trial.point = point;
      search.tell(shape, trial);
    }
  }
  const std::optional<Dispatch> dispatch = search.dispatch(settings.most_configs);
  if (!dispatch) return run;
  for (const auto& [condition, point] : dispatch->cases()) {
    run.rule.emplace_back(condition, sweep.space.config(point));
  }
  for (const RecordedShape* shape : all) {
    const Point& point = dispatch->choose(shape->sizes);
    run.choices.push_back({shape->sizes, sweep.space.config(point),
                           score_at(recording, *shape, point),
                           std::ranges::count(searched, shape) == 0});
  }
  return run;
}

}  // namespace

std::vector<SweepReplayRun> replay_sweep(const Recording& recording,
                                         const SweepReplaySettings& settings) {
  const RecordedSweep sweep = split_by_shape(recording, settings.sizes);
  std::vector<SweepReplayRun> runs;
  while (runs.size() < settings.repeats) {
    runs.push_back(run_once(recording, sweep, settings, settings.seed + runs.size()));
  }
  return runs;
}

std::optional<double> mean_score(const std::vector<SweepReplayRun>& runs, bool withheld) {
  double total = 0;
  double count = 0;
  for (const SweepReplayRun& run : runs) {
    for (const ShapeChoice& choice : run.choices) {
      if (choice.was_withheld != withheld) continue;
      total += choice.score;
      count += 1;
    }
  }
  return count > 0 ? std::optional(total / count) : std::nullopt;
}

}  // namespace ocltune
