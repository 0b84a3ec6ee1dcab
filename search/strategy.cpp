#include "ocltune/search/strategy.hpp"

#include "ocltune/search/front/front_strategy.hpp"
#include "ocltune/search/model_strategy.hpp"
#include "ocltune/search/sequence_strategy.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

class FixedOrder : public SequenceStrategy {
 public:
  using SequenceStrategy::SequenceStrategy;
  bool learns() const override { return false; }
};

}  // namespace

std::vector<std::string> strategy_names() { return {"model", "random", "exhaustive"}; }

std::unique_ptr<Strategy> make_strategy(std::string_view name, const Space& space,
                                        const SearchSettings& settings) {
  if (name == "model" && settings.has_scores) return make_front_strategy(space, settings);
  if (name == "model") return std::make_unique<ModelStrategy>(space, settings);
  if (name == "random") return std::make_unique<FixedOrder>(shuffled_points(space, settings.seed));
  if (name == "exhaustive") return std::make_unique<FixedOrder>(ordered_points(space));
  throw unknown_name("strategy", name, strategy_names());
}

}  // namespace ocltune
