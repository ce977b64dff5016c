// Where gpusim keeps a user's files, by the XDG Base Directory Specification.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string_view>

namespace gpusim::sim {

inline std::optional<std::filesystem::path> folder_in_variable(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::filesystem::path>(value);
}

// gpusim's folder within the one that the variable names, or else within `in_home`.
inline std::optional<std::filesystem::path> user_folder(const char* variable, std::string_view in_home) {
  if (const auto base = folder_in_variable(variable)) return *base / "gpusim";
  const auto home = folder_in_variable("HOME");
  return home ? std::optional(*home / in_home / "gpusim") : std::nullopt;
}

}  // namespace gpusim::sim
