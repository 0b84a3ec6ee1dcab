#include "ocltune/measure/worker/messages.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "ocltune/runtime/best_entry_json.hpp"

namespace ocltune {

inline void to_json(Json& json, const Bytes& bytes) {
  json = bytes.location().empty() ? Json(bytes.view())
                                  : Json{{"location", bytes.location()}, {"size", bytes.size()}};
}
inline void from_json(const Json& json, Bytes& bytes) {
  bytes = json.is_string() ? Bytes(json.get<std::string>())
                           : Bytes::from_location(json.at("location").get<std::string>())
                                 .last(json.at("size").get<std::size_t>());
}
OCLTUNE_JSON_MEMBERS(Functions, names)
OCLTUNE_JSON_MEMBERS(FunctionCall, function, config, values, arrays)
OCLTUNE_JSON_MEMBERS(FunctionResult, values, arrays)
OCLTUNE_JSON_MEMBERS(FixedRuns, count, even_if_wrong)
OCLTUNE_JSON_MEMBERS(WorkCounts, flops, bytes, local_bytes)
OCLTUNE_JSON_MEMBERS(WorkloadTraits, uses_device, reports_metrics, starts_programs,
                     has_build_options)
OCLTUNE_JSON_MEMBERS(Problem, origin, plan, source, check_sizes, counts, objective, workload,
                     description, files, fingerprints, headers, programs, file, folder, traits,
                     default_is_reference, outputs_checked, derives_sizes, wants_variants,
                     folder_files, budget_trials, budget_seconds, why_not_runnable, functions,
                     fixed_runs, metrics, cold_cache, further_objectives, requirements)
OCLTUNE_JSON_MEMBERS(Trial, config, status, time_ms, bound_ms, cost_ms, metrics, detail,
                     failed_sizes, verified, sizes, runs)
OCLTUNE_JSON_MEMBERS(LaunchTime, kernel, time_ms, local_bytes)
OCLTUNE_JSON_MEMBERS(Measurement, time_ms, launches, metrics)
OCLTUNE_JSON_MEMBERS(Deviation, max_absolute, mean_absolute, max_relative, mean_relative, elements)
OCLTUNE_JSON_MEMBERS(ReferenceFacts, run_ms, output_bytes, leaves_unwritten)
OCLTUNE_JSON_MEMBERS(SkippedCheck, sizes, reason)
OCLTUNE_JSON_MEMBERS(ShippedFile, path, bytes, is_executable)
OCLTUNE_JSON_MEMBERS(Setup, problem, device, device_properties, shipped_files)
OCLTUNE_JSON_MEMBERS(Start, device_turn)
OCLTUNE_JSON_MEMBERS(Hello, version, device, error, card, device_index, devices_selected,
                     drives_display)
OCLTUNE_JSON_MEMBERS(Arrival, version, host, node)
OCLTUNE_JSON_MEMBERS(Pause, paused)
OCLTUNE_JSON_MEMBERS(Heartbeat, orders_done, end_report)
OCLTUNE_JSON_MEMBERS(ReferenceResults, key, run_ms, outputs, poison)
OCLTUNE_JSON_MEMBERS(Request, task, configs, default_config, seed, may_cut_short, time_limit_ms,
                     sizes, output_folder, fewest_rounds, most_rounds, drops_losers, best_score,
                     run_limit_ms, shape, shape_check_sizes, batch)
OCLTUNE_JSON_MEMBERS(StageNotice, stage, exclusive, in_reference, subject, check_sizes, waits,
                     in_batch, reference_key)
OCLTUNE_JSON_MEMBERS(Go, best_score)
OCLTUNE_JSON_MEMBERS(Reply, trial, error, mismatch, in_reference, spoiled, checked_sizes,
                     skipped_checks, rounds, not_sanitized, shared_findings, build_log, deviation,
                     overhead_ms, host_ms, failed_sizes, reference)

namespace {

constexpr std::string_view frame_marker = "\001ocltune\002";
constexpr std::size_t header_bytes = frame_marker.size() + sizeof(std::uint64_t);

template <std::size_t index = 0>
Message decode(std::size_t kind, const Json& body) {
  if constexpr (index == std::variant_size_v<Message>) {
    throw std::runtime_error("a message of an unknown kind");
  } else {
    if (kind == index) return body.get<std::variant_alternative_t<index, Message>>();
    return decode<index + 1>(kind, body);
  }
}

}  // namespace

Message for_another_host(Message message) {
  const auto forget_locations = [](NamedBytes& all) {
    for (auto& [name, bytes] : all) bytes.forget_location();
  };
  if (auto* setup = std::get_if<Setup>(&message)) forget_locations(setup->problem.files);
  if (auto* call = std::get_if<FunctionCall>(&message)) forget_locations(call->arrays);
  if (auto* result = std::get_if<FunctionResult>(&message)) forget_locations(result->arrays);
  if (auto* results = std::get_if<ReferenceResults>(&message)) forget_locations(results->outputs);
  return message;
}

std::string encode_message(const Message& message) {
  Json json = Json::array();
  json.push_back(message.index());
  std::visit([&](const auto& body) { json.push_back(body); }, message);
  std::string frame(frame_marker);
  frame.resize(header_bytes);
  // Unlike JSON text, CBOR carries any bytes and any real number unchanged.
  Json::to_cbor(json, frame);
  const std::uint64_t length = frame.size() - header_bytes;
  std::memcpy(&frame[frame_marker.size()], &length, sizeof length);
  return frame;
}

bool write_message(int stream, const Message& message) {
  const std::string frame = encode_message(message);
  for (std::size_t sent = 0; sent < frame.size();) {
    const ssize_t written = write(stream, &frame[sent], frame.size() - sent);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) sent += static_cast<std::size_t>(written);
  }
  return true;
}

std::optional<Message> take_message(std::string& received) {
  const std::size_t start = received.find(frame_marker);
  if (start == std::string::npos || received.size() < start + header_bytes) return std::nullopt;
  std::uint64_t length = 0;
  std::memcpy(&length, &received[start + frame_marker.size()], sizeof length);
  if (received.size() - start - header_bytes < length) return std::nullopt;
  const Json json =
      Json::from_cbor(std::string_view(received).substr(start + header_bytes, length));
  received = received.substr(start + header_bytes + length);
  return decode(json.at(0).get<std::size_t>(), json.at(1));
}

}  // namespace ocltune
