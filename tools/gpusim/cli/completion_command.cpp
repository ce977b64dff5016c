// The scripts know no option: at each Tab they ask the program, so they cannot fall behind it.
#include "tools/gpusim/cli/completion_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "isa/support/error.hpp"
#include "isa/support/words.hpp"
#include "tools/gpusim/cli/completion.hpp"

namespace gpusim::cli {
namespace {

constexpr std::string_view kBash = R"sh(_gpusim() {
  local word words=() reply
  # bash makes a word of each = sign.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  reply=$("${1/#\~/$HOME}" completion --next -- "${words[@]}" "$2" 2>/dev/null)
  COMPREPLY=()
  if [[ $reply == :files ]]; then
    compopt -o default
  elif [[ $reply ]]; then
    while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done <<<"$reply"
  fi
}
complete -F _gpusim gpusim
)sh";

constexpr std::string_view kZsh = R"sh(#compdef gpusim
_gpusim() {
  local -a reply
  reply=(${(f)"$(${~words[1]} completion --next -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $reply == :files ]]; then
    compset -P '*='
    _files
  else
    reply=(${reply/$'\t'/:})
    _describe gpusim reply
  fi
}
if [[ $funcstack[1] == _gpusim ]]; then _gpusim "$@"; else compdef _gpusim gpusim; fi
)sh";

constexpr std::string_view kFish = R"sh(function __gpusim_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -l reply ($program completion --next -- $words[2..] "$typed" 2>/dev/null)
    if test "$reply" = :files
        __fish_complete_path "$typed"
    else
        string join \n -- $reply
    end
end
complete -c gpusim -f -a '(__gpusim_complete)'
)sh";

constexpr auto kShells = std::to_array<std::string_view>({"bash", "zsh", "fish"});
constexpr std::array kScripts{kBash, kZsh, kFish};

// A line for each candidate, with its meaning after a tab; or `:files`, which leaves it to the shell.
std::string reply(const Completion& completion) {
  if (completion.candidates.empty() && completion.may_be_file) return ":files\n";
  std::string lines;
  for (const auto& [word, meaning] : completion.candidates)
    lines += fmt::format("{}{}{}\n", word, meaning.empty() ? "" : "\t", meaning);
  return lines;
}

int completion(const Arguments& arguments, Console& console) {
  const std::vector<std::string>& words = arguments.files();
  if (arguments.has("next")) {
    console.print(reply(complete(words)));
    return 0;
  }
  const auto shell = words.size() == 1 ? std::ranges::find(kShells, lower_case(words[0])) : kShells.end();
  if (shell == kShells.end()) throw InputError(fmt::format("`completion` takes one of {}", fmt::join(kShells, ", ")));
  console.print(kScripts.at(shell - kShells.begin()));
  return 0;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "bash|zsh|fish",
          "print the script that makes Tab complete commands, options and values",
          {{"For the scripts", {{"next", "", "list what may complete the last of the words after --"}}}},
          completion,
          names_in<kShells>};
}

}  // namespace gpusim::cli
