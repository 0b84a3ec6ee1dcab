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
  /// The points that were recorded there.
  std::optional<Space> space;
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

std::vector<RecordedShape> split_by_shape(const Recording& recording,
                                          const std::vector<std::string>& sizes) {
  const std::vector<Parameter>& columns = recording.space.parameters();
  const std::vector<bool> is_size = size_columns(columns, sizes);
  std::vector<Parameter> parameters;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (!is_size[column]) parameters.push_back(columns[column]);
  }
  std::map<Scope, PointList> points;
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
    points.try_emplace(shape_sizes, point.size()).first->second.push_back(point);
    RecordedShape& shape =
        by_sizes.try_emplace(shape_sizes, RecordedShape{shape_sizes}).first->second;
    if (shape.rows.try_emplace(point, row).second && trial.status == Status::ok) {
      shape.optimum = std::min(shape.optimum, trial.value);
    }
  }
  std::vector<RecordedShape> shapes;
  for (auto& [shape_sizes, shape] : by_sizes) {
    shape.space.emplace(parameters, points.at(shape_sizes));
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

double score_at(const Recording& recording, const RecordedShape& shape, const Point& point) {
  const auto found = shape.rows.find(point);
  if (found == shape.rows.end()) return 0;
  const Observation& trial = recording.rows[found->second];
  if (trial.status != Status::ok) return 0;
  return trial.value == shape.optimum ? 1 : shape.optimum / trial.value;
}

SweepReplayRun run_once(const Recording& recording, const std::vector<RecordedShape>& recorded,
                        const SweepReplaySettings& settings, std::uint64_t seed) {
  const std::size_t count = recorded.size();
  const auto withheld = std::lround(settings.withheld_share * static_cast<double>(count));
  std::vector<const RecordedShape*> all;
  for (const RecordedShape& shape : recorded) all.push_back(&shape);
  std::vector<const RecordedShape*> searched;
  Random random(seed);
  std::ranges::sample(all, std::back_inserter(searched),
                      std::max<std::ptrdiff_t>(std::ssize(all) - withheld, 1), random);
  std::vector<Shape> shapes;
  std::vector<Space> spaces;
  for (const RecordedShape* shape : searched) {
    shapes.push_back({shape->sizes});
    spaces.push_back(shape->space.value());
  }

  SweepSearch search(spaces, shapes, {seed});
  SweepReplayRun run;
  while (run.rows.size() < settings.trials) {
    const std::vector<SweepPick> picks =
        search.ask(std::min(settings.batch > 0 ? settings.batch : usual_sweep_batch,
                            settings.trials - run.rows.size()),
                   static_cast<double>(run.rows.size()) / static_cast<double>(settings.trials));
    if (picks.empty()) break;
    for (const auto& [shape, point] : picks) {
      Observation trial = recording.rows[run.rows.emplace_back(searched[shape]->rows.at(point))];
      trial.point = point;
      search.tell(shape, trial);
    }
  }
  const std::optional<Dispatch> dispatch = search.dispatch(settings.most_configs);
  if (!dispatch) return run;
  for (const auto& [serves, config] : dispatch->cases) {
    if (config) run.rule.push_back({serves, *config});
  }
  for (const RecordedShape* shape : all) {
    // A recording has no default, which is left only where nothing else works.
    const Config config = dispatch->case_of(shape->sizes).config.value_or(Config());
    run.choices.push_back(
        {shape->sizes, config,
         score_at(recording, *shape, spaces.front().point(config).value_or(Point())),
         std::ranges::count(searched, shape) == 0});
  }
  return run;
}

}  // namespace

std::vector<SweepReplayRun> replay_sweep(const Recording& recording,
                                         const SweepReplaySettings& settings) {
  const std::vector<RecordedShape> shapes = split_by_shape(recording, settings.sizes);
  std::vector<SweepReplayRun> runs;
  while (runs.size() < settings.repeats) {
    runs.push_back(run_once(recording, shapes, settings, settings.seed + runs.size()));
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
