#pragma once
// What every JSON document starts with.

#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <vector>

#include "crosskern/context.hpp"

namespace crosskern::report {

/// It rises only when a key goes or changes its meaning. tests/data/results has a file of each.
inline constexpr std::size_t schema_version = 1;

/// In the order of DeviceType.
inline constexpr std::array device_type_names{"gpu", "accelerator", "cpu"};

/// Context::compiler_flags, by device id.
using CompilerFlags = std::map<std::string, std::string>;

/// A document with `schema` and `system`. What is unknown is null. It starts no backend but those
/// of `devices`.
nlohmann::ordered_json document(const std::vector<DeviceInfo>& devices,
                                const CompilerFlags& flags = {},
                                const std::filesystem::path& sysfs = "/sys");

/// The same for one open device, with its compiler flags.
nlohmann::ordered_json document_for(const Context& context);

/// Milliseconds under the six phases' names.
nlohmann::ordered_json phases_json(const PhaseTimes& times);

/// A document as it is printed and saved. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const nlohmann::ordered_json& document);

/// The text of a document with further keys, each with its value as JSON text. A caller that takes
/// those from table.hpp needs no JSON library.
std::string document_text(const std::vector<DeviceInfo>& devices,
                          const std::vector<std::pair<std::string, std::string>>& keys);

}  // namespace crosskern::report
