#include "tests/support/random/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "tests/support/random/evaluate.hpp"

namespace gpusim::test {
namespace {

using namespace isa;

constexpr std::uint32_t kWarp = 32;
constexpr std::size_t kLocalBytes = 16;

struct Frame {
  const Function* function;
  std::vector<std::uint64_t> values;
  std::vector<std::uint64_t> arguments;
  BlockId block = kEntryBlock;
  std::size_t index = 0;
  std::array<std::uint8_t, kLocalBytes> array{};  // a function has one local variable
};

class Thread {
 public:
  Thread(const Program& program, const sim::LaunchPlan& launch, std::vector<std::uint32_t>& buffer, std::uint32_t id)
      : program_(program), launch_(launch), buffer_(buffer), id_(id) {
    enter(*std::ranges::find(program.functions, true, &Function::is_kernel), {});
  }

  // Gives the cross-lane instruction that it stopped at, or nothing once it has ended.
  const Instruction* run() {
    while (!frames_.empty() && effect_of(next()) != Effect::CrossLane) step(next());
    return frames_.empty() ? nullptr : &next();
  }

  void finish(const Instruction& instruction, std::uint64_t result) {
    write(instruction.results[0], result);
    ++frames_.back().index;
  }

  std::uint64_t read(const Operand& operand) const {
    const std::uint64_t bits = raw(operand);
    return operand.width == Width::Predicate && operand.negate ? bits ^ 1 : bits;
  }

 private:
  const Instruction& next() const {
    return frames_.back().function->blocks[frames_.back().block].instructions[frames_.back().index];
  }
  void enter(const Function& function, std::vector<std::uint64_t> arguments) {
    frames_.push_back({&function, std::vector<std::uint64_t>(function.values.size()), std::move(arguments)});
  }
  void write(const Operand& result, std::uint64_t bits) { frames_.back().values[result.index] = bits; }

  void write_all(const Instruction& instruction, std::span<const std::uint64_t> results) {
    for (std::size_t i = 0; i < instruction.results.size(); ++i) write(instruction.results[i], results[i]);
    ++frames_.back().index;
  }

  std::uint64_t raw(const Operand& operand) const {
    if (operand.is_value()) return frames_.back().values[operand.index];
    if (operand.kind == OperandKind::Special) return id_;
    return operand.kind == OperandKind::Function ? operand.index : operand.bits;
  }

  void step(const Instruction& instruction) {
    Frame& frame = frames_.back();
    if (!instruction.guard.is_none() && read(instruction.guard) == 0) return void(++frame.index);
    const bool is_pure = effect_of(instruction) == Effect::Pure;
    std::vector<std::uint64_t> sources;
    sources.reserve(instruction.sources.size());
    for (const Operand& source : instruction.sources) sources.push_back(is_pure ? raw(source) : read(source));
    if (is_pure) return write_all(instruction, sim::evaluate(instruction, sources));
    switch (instruction.opcode) {
      case Opcode::Jump:
      case Opcode::Branch:
        frame.block = frame.function->blocks[frame.block].successors[sources.empty() || sources[0] != 0 ? 0 : 1];
        frame.index = 0;
        return;
      case Opcode::End: return frames_.clear();
      case Opcode::Call: return enter(program_.functions[sources[0]], {sources.begin() + 1, sources.end()});
      case Opcode::Arguments: return write_all(instruction, frame.arguments);
      case Opcode::Return: frames_.pop_back(); return write_all(next(), sources);
      default: return access(instruction, sources);
    }
  }

  void access(const Instruction& instruction, const std::vector<std::uint64_t>& sources) {
    std::vector<std::uint8_t> parameters =
        instruction.space == Space::Param ? launch_.parameters : std::vector<std::uint8_t>{};
    const std::uint64_t address = sources[0] + instruction.offset;
    std::uint8_t* place = instruction.space == Space::Param ? &parameters.at(address)
                          : instruction.space == Space::Local
                              ? &frames_.back().array.at(address)
                              : reinterpret_cast<std::uint8_t*>(&buffer_.at(address / 4));
    const auto bytes = static_cast<std::size_t>(bytes_of(instruction.type));
    std::vector<std::uint64_t> loaded(instruction.results.size());
    for (std::size_t i = 0; i < loaded.size(); ++i) std::memcpy(&loaded[i], place + i * bytes, bytes);
    for (std::size_t i = 1; i < sources.size(); ++i) {
      const std::uint64_t stored = sources[i] + (instruction.opcode == Opcode::Atomic ? loaded[0] : 0);
      std::memcpy(place + (i - 1) * bytes, &stored, bytes);
    }
    write_all(instruction, loaded);
  }

  const Program& program_;
  const sim::LaunchPlan& launch_;
  std::vector<std::uint32_t>& buffer_;
  std::uint32_t id_;
  std::vector<Frame> frames_;
};

// `inputs` holds zero for the lanes that take no part.
std::uint32_t across_lanes(const Instruction& instruction, const std::array<std::uint32_t, kWarp>& inputs,
                           std::uint32_t lane, const Thread& thread) {
  if (instruction.opcode == Opcode::Shuffle)
    return inputs[((instruction.mode == Mode::Xor ? lane : 0) ^ thread.read(instruction.sources[1])) % kWarp];
  std::uint32_t sum = 0;
  for (std::uint32_t other = 0; other < kWarp; ++other)
    sum += inputs[other] << (instruction.opcode == Opcode::Ballot ? other : 0);
  return instruction.opcode == Opcode::Vote ? std::min(sum, 1U) : sum;
}

// Of the instructions that its threads wait at, the first in the text goes next.
void run_warp(std::span<Thread> threads) {
  while (true) {
    std::vector<const Instruction*> waiting;
    const Instruction* first = nullptr;
    for (Thread& thread : threads) {
      const Instruction* at = waiting.emplace_back(thread.run());
      if (at != nullptr && (first == nullptr || at->location.line < first->location.line)) first = at;
    }
    if (first == nullptr) return;
    std::array<std::uint32_t, kWarp> inputs{};
    for (std::uint32_t lane = 0; lane < threads.size(); ++lane)
      inputs[lane] = waiting[lane] == first ? threads[lane].read(first->sources[0]) : 0;
    for (std::uint32_t lane = 0; lane < threads.size(); ++lane) {
      if (waiting[lane] == first) threads[lane].finish(*first, across_lanes(*first, inputs, lane, threads[lane]));
    }
  }
}

}  // namespace

std::vector<std::uint32_t> interpret(const Program& program, const sim::LaunchPlan& launch) {
  std::vector<std::uint32_t> buffer(launch.buffers[0].plan.count);
  std::vector<Thread> threads;
  for (std::uint32_t id = 0; id < launch.block.x; ++id) threads.emplace_back(program, launch, buffer, id);
  for (std::size_t first = 0; first < threads.size(); first += kWarp)
    run_warp(std::span(threads).subspan(first, std::min<std::size_t>(kWarp, threads.size() - first)));
  return buffer;
}

}  // namespace gpusim::test
