#include "ocltune/tuner/tuning/batch_plan.hpp"

#include <algorithm>
#include <set>

namespace ocltune {

BatchPlan::Share BatchPlan::new_share(const std::vector<Config>& asked, std::size_t workers) {
  std::set<Config> taken;
  for (const Share& other : shares_) taken.insert(other.waiting.begin(), other.waiting.end());
  Share share;
  for (const Config& config : asked) {
    if (share.waiting.size() * workers >= asked.size()) break;
    if (!taken.contains(config)) share.waiting.push_back(config);
  }
  if (!share.waiting.empty()) return share;
  Share& longest =
      *std::ranges::max_element(shares_, {}, [](const Share& one) { return one.waiting.size(); });
  // A long rest is worth a second build.
  const std::size_t count = std::max<std::size_t>(1, longest.waiting.size() / 2);
  const auto first = longest.waiting.end() - static_cast<std::ptrdiff_t>(count);
  share.waiting.assign(first, longest.waiting.end());
  longest.waiting.erase(first, longest.waiting.end());
  return share;
}

std::size_t BatchPlan::choose(const std::vector<Config>& asked, std::size_t workers) {
  const std::set<Config> is_asked(asked.begin(), asked.end());
  for (Share& share : shares_) {
    std::erase_if(share.waiting, [&](const Config& config) { return !is_asked.contains(config); });
  }
  std::erase_if(shares_,
                [](const Share& share) { return !share.in_flight && share.waiting.empty(); });
  auto share = std::ranges::find_if(shares_, [](const Share& one) { return !one.in_flight; });
  if (share == shares_.end()) {
    shares_.push_back(new_share(asked, workers));
    share = shares_.end() - 1;
  }
  share->in_flight = share->waiting.front();
  share->waiting.pop_front();
  return static_cast<std::size_t>(std::ranges::find(asked, *share->in_flight) - asked.begin());
}

std::vector<Config> BatchPlan::share_from(const Config& config) const {
  const auto share = std::ranges::find(shares_, std::optional(config), &Share::in_flight);
  if (share == shares_.end()) return {};
  std::vector<Config> configs = {config};
  configs.insert(configs.end(), share->waiting.begin(), share->waiting.end());
  return configs;
}

void BatchPlan::finish(const Config& config) {
  for (Share& share : shares_) {
    if (share.in_flight == config) share.in_flight.reset();
  }
}

}  // namespace ocltune
