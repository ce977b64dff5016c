#include "tools/gpusim/report/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "isa/ir/imported.hpp"
#include "sim/exec/code.hpp"
#include "tools/gpusim/report/data_formats.hpp"
#include "tools/gpusim/report/phrases.hpp"
#include "tools/gpusim/report/source_lines.hpp"

namespace gpusim::report {
namespace {

// Each SIMD is a process, and each SM's blocks one from here on.
constexpr std::uint32_t kFirstBlockProcess = 1000;

class Events {
 public:
  // Nothing here is the user's text but `arguments`, which is JSON.
  void slice(std::uint32_t process, std::uint32_t thread, std::string_view name, sim::Instant from, sim::Instant until,
             std::string_view arguments) {
    const std::uint64_t start = sim::cycle_number(from);
    const std::uint64_t length = (until - from).count();
    add(fmt::format(R"({{"ph":"X","pid":{},"tid":{},"name":"{}","ts":{}.{:03},"dur":{}.{:03},"args":{}}})", process,
                    thread, name, start / 1000, start % 1000, length / 1000, length % 1000, arguments));
  }

  // Returns the track's thread id, which viewers want to be unique across processes.
  std::uint32_t track(std::uint32_t process, const std::string& process_name, std::string_view kind,
                      std::size_t number) {
    const auto [entry, is_new] = threads_.try_emplace({process, number}, kFirstThread + threads_.size());
    if (processes_.insert(process).second) name("process", process, process, process_name);
    if (is_new) name("thread", process, entry->second, fmt::format("{} {}", kind, number));
    return entry->second;
  }

  const std::string& str() const { return text_; }

 private:
  static constexpr std::uint32_t kFirstThread = 100'000;

  void add(const std::string& event) { text_ += (text_.empty() ? "" : ",\n") + event; }
  void name(std::string_view kind, std::uint32_t process, std::uint32_t thread, std::string_view text) {
    add(fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"{}_name","args":{{"name":"{}"}}}})", process, thread, kind,
                    text));
  }

  std::string text_;
  std::set<std::uint32_t> processes_;
  std::map<std::pair<std::uint32_t, std::size_t>, std::uint32_t> threads_;
};

void add_waves(Events& events, const sim::Arch& arch, const isa::Program& program,
               std::span<const sim::WaveSpan> spans) {
  const sim::Words& words = sim::words_of(arch);
  std::vector<std::string> arguments;
  for (const sim::CodeOrigin& origin : sim::code_origins(program)) {
    const isa::Instruction& instruction = *origin.instruction;
    arguments.push_back(
        to_json(Record()
                    .add("pc", arguments.size())
                    .add("instruction", instruction.imported ? instruction.imported->text : isa::mnemonic(instruction))
                    .add("at", place(program, instruction.location)),
                0));
    arguments.back().pop_back();
  }
  for (const auto& [wave, activity, pc, from, until, waits_for_pipe] : spans) {
    const std::uint32_t process = 1 + wave.simd;
    const std::uint32_t thread =
        events.track(process, fmt::format("{} {}, {} {}", words.sm, wave.sm, words.simd, wave.simd), "slot", wave.slot);
    events.slice(process, thread, phrase_for(arch, activity), from, until,
                 pc < arguments.size() ? arguments[pc] : "{}");
  }
}

void add_blocks(Events& events, const sim::Words& words, std::vector<sim::BlockSpan> blocks) {
  std::ranges::stable_sort(blocks, {}, &sim::BlockSpan::from);
  std::map<std::uint32_t, std::vector<sim::Instant>> track_ends;  // by SM
  for (const sim::BlockSpan& block : blocks) {
    std::vector<sim::Instant>& ends = track_ends[block.sm];
    auto free = std::ranges::find_if(ends, [&](sim::Instant end) { return end <= block.from; });
    if (free == ends.end()) free = ends.emplace(free);
    *free = block.until;
    const std::uint32_t process = kFirstBlockProcess + block.sm;
    const std::uint32_t thread =
        events.track(process, fmt::format("{} {}, {}s", words.sm, block.sm, words.block), "place", free - ends.begin());
    events.slice(process, thread, fmt::format("{} {}", words.block, block.block), block.from, block.until, "{}");
  }
}

}  // namespace

void Trace::on_wave(const sim::WaveSpan& span) {
  if (waves_.size() == kMostWaveSpans || (!waves_.empty() && span.place.sm != waves_.front().place.sm)) return;
  if (latest_.size() <= span.place.slot) latest_.resize(span.place.slot + 1);
  std::size_t& latest = latest_[span.place.slot];
  sim::WaveSpan* last = latest == 0 ? nullptr : &waves_[latest - 1];
  if (last != nullptr && last->activity == span.activity && last->until == span.from &&
      last->place.block == span.place.block) {
    last->until = span.until;
  } else {
    waves_.push_back(span);
    latest = waves_.size();
  }
}

void Trace::on_block(const sim::BlockSpan& span) {
  if (blocks_.size() < kMostBlocks) blocks_.push_back(span);
}

std::string Trace::json(const sim::Arch& arch, const isa::Program& program) const {
  Events events;
  add_waves(events, arch, program, waves_);
  add_blocks(events, sim::words_of(arch), blocks_);
  const Record about = Record()
                           .add("schema", kSchema)
                           .add("version", GPUSIM_VERSION)
                           .add("arch", arch.target.name)
                           .add("time", "1 ns stands for 1 cycle")
                           .add("cut", is_cut());
  return fmt::format("{{\"traceEvents\":[\n{}\n],\"displayTimeUnit\":\"ns\",\"otherData\":{}}}\n", events.str(),
                     to_json(about, 0));
}

}  // namespace gpusim::report
