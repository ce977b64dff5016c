#include "tools/gpusim/options/compile_commands.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "isa/support/error.hpp"
#include "isa/support/files.hpp"
#include "isa/support/words.hpp"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

// The words after the compiler, and any launcher in front of it, but for the source file.
std::vector<std::string> flags_in(const nlohmann::json& entry, const fs::path& folder, const fs::path& source) {
  std::vector<std::string> words = entry.contains("arguments")
                                       ? entry.at("arguments").get<std::vector<std::string>>()
                                       : sim::split_command(entry.at("command").get<std::string>());
  words.erase(words.begin(),
              std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); }));
  std::erase_if(words, [&](const std::string& word) {
    std::error_code ignored;
    return !word.starts_with('-') && fs::weakly_canonical(folder / word, ignored) == source;
  });
  return words;
}

}  // namespace

std::map<fs::path, sim::SourceFlags> read_compile_commands(const fs::path& place) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(place, ignored) ? place / "compile_commands.json" : place;
  std::map<fs::path, sim::SourceFlags> flags;
  try {
    for (const nlohmann::json& entry : nlohmann::json::parse(read_text_file(file)).get<std::vector<nlohmann::json>>()) {
      const fs::path folder = file.parent_path() / entry.at("directory").get<std::string>();
      const fs::path source = fs::weakly_canonical(folder / entry.at("file").get<std::string>(), ignored);
      const std::string extension = lower_case(source.extension().string());
      // A file that several targets compile has the flags of the first.
      if ((extension == ".cu" || extension == ".hip" || extension == ".cpp") && !flags.contains(source))
        add_flags(flags[source], flags_in(entry, folder, source), folder);
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{}: not a compilation database: {}", file.string(), error.what()));
  }
  return flags;
}

}  // namespace gpusim
