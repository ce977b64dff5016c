#include "sim/exec/jit/host_code.hpp"

#ifdef __x86_64__
#include <xbyak/xbyak.h>
#endif

#include <algorithm>
#include <map>

#include "isa/support/error.hpp"
#include "sim/exec/jit/host_registers.hpp"

namespace gpusim::sim {

#ifdef __x86_64__

// Fills one buffer with functions. Each follows its constants, and loops over the warp, eight lanes at a time.
class HostCode::Assembler : Xbyak::CodeGenerator {
 public:
  explicit Assembler(std::size_t bytes) : CodeGenerator(bytes, Xbyak::DontSetProtectRWE) {}

  static std::size_t most_bytes_for(const HostListing& listing) {
    constexpr std::size_t kAroundLoop = 256, kLongestInstruction = 15;
    return kAroundLoop + listing.instructions.size() * (kLongestInstruction + sizeof(EightWords));
  }
  bool has_room(std::size_t bytes) const { return getSize() + bytes <= maxSize_; }

  HostFunction assemble(const LaneGraph& graph, const HostListing& listing) {
    const bool is_in_use = getSize() > 0;
    setProtectModeRW();
    write_constants(graph, listing);
    const auto function = getCurr<HostFunction>();
    push(rbp);
    mov(rbp, rsp);
    if (listing.spill_slots > 0) {
      sub(rsp, listing.spill_slots * sizeof(EightWords));
      and_(rsp, -static_cast<int>(sizeof(EightWords)));
    }
    mov(eax, kWarpLanes / kGraphLanes);
    const void* const loop = getCurr();
    for (const HostInstruction& instruction : listing.instructions) write(instruction);
    add(rdi, sizeof(EightWords));
    add(rsi, sizeof(EightWords));
    shr(edx, kGraphLanes);
    dec(eax);
    jnz(loop);
    vzeroupper();
    leave();
    ret();
    if (setProtectModeRE(false)) return function;
    if (is_in_use) throw InternalError("the system has stopped compiled code from running");
    resetSize();
    return nullptr;
  }

 private:
  using Ymm = Xbyak::Ymm;
  using Xmm = Xbyak::Xmm;

  void write_constants(const LaneGraph& graph, const HostListing& listing) {
    align(sizeof(EightWords));
    constants_.clear();
    for (const HostInstruction& instruction : listing.instructions) {
      for (const HostPlace& place : instruction.inputs) {
        if (place.kind != HostPlace::Kind::Constant || !constants_.emplace(place.number, getCurr()).second) continue;
        for (const Word bits : graph.words_of(graph.nodes()[place.number])) dd(bits);
      }
    }
  }

  Xbyak::Address address_of(HostPlace place) const {
    if (place.kind == HostPlace::Kind::Constant) return ptr[rip + constants_.at(place.number)];
    if (place.kind == HostPlace::Kind::Spill) return ptr[rsp + place.number * sizeof(EightWords)];
    return ptr[((place.number & 1) != 0 ? rsi : rdi) + (place.number >> 1) * sizeof(Word)];
  }
  static Ymm register_at(HostPlace place) { return Ymm(static_cast<int>(place.number)); }

  void write(const HostInstruction& instruction) {
    const HostPlace first = instruction.inputs[0], second = instruction.inputs[1], third = instruction.inputs[2];
    if (instruction.op == LaneOp::Store) return vmovaps(address_of(instruction.result), register_at(first));
    const Ymm to = register_at(instruction.result);
    if (instruction.op == LaneOp::ActiveBits) {
      vmovd(Xmm(to.getIdx()), edx);
      return vpbroadcastd(to, Xmm(to.getIdx()));
    }
    const auto write_with = [&](const Xbyak::Operand& last) {
      if (instruction.op == LaneOp::Select) return vblendvps(to, register_at(second), last, register_at(first));
      if (instruction.op == LaneOp::MadReals && instruction.immediate != 0)
        return vfmadd231pd(to, register_at(second), last);
      if (instruction.op == LaneOp::MadReals) return vfmadd231ps(to, register_at(second), last);
      if (instruction.op == LaneOp::Load) return vmovaps(to, last);
      if (second.kind == HostPlace::Kind::None) return write_unary(instruction, to, register_at(first));
      write_binary(instruction, to, register_at(first), last);
    };
    const HostPlace last = third.kind != HostPlace::Kind::None    ? third
                           : second.kind != HostPlace::Kind::None ? second
                                                                  : first;
    last.kind == HostPlace::Kind::Register ? write_with(register_at(last)) : write_with(address_of(last));
  }

  void write_binary(const HostInstruction& instruction, const Ymm& to, const Ymm& a, const Xbyak::Operand& b) {
    const bool of_doubles = (instruction.immediate & 1) != 0;
    const auto relation = static_cast<std::uint8_t>(instruction.immediate >> 1);
    switch (instruction.op) {
      case LaneOp::And: return vpand(to, a, b);
      case LaneOp::Or: return vpor(to, a, b);
      case LaneOp::Xor: return vpxor(to, a, b);
      case LaneOp::AndNot: return vpandn(to, a, b);
      case LaneOp::Add: return vpaddd(to, a, b);
      case LaneOp::AddLongs: return vpaddq(to, a, b);
      case LaneOp::Sub: return vpsubd(to, a, b);
      case LaneOp::Mul: return vpmulld(to, a, b);
      case LaneOp::MulEvenSigned: return vpmuldq(to, a, b);
      case LaneOp::MulEvenUnsigned: return vpmuludq(to, a, b);
      case LaneOp::MinSigned: return vpminsd(to, a, b);
      case LaneOp::MinUnsigned: return vpminud(to, a, b);
      case LaneOp::MaxSigned: return vpmaxsd(to, a, b);
      case LaneOp::MaxUnsigned: return vpmaxud(to, a, b);
      case LaneOp::Equal: return vpcmpeqd(to, a, b);
      case LaneOp::Greater: return vpcmpgtd(to, a, b);
      case LaneOp::ShiftLeft: return vpsllvd(to, a, b);
      case LaneOp::ShiftRight: return vpsrlvd(to, a, b);
      case LaneOp::ShiftRightSigned: return vpsravd(to, a, b);
      case LaneOp::AddReals: return of_doubles ? vaddpd(to, a, b) : vaddps(to, a, b);
      case LaneOp::SubReals: return of_doubles ? vsubpd(to, a, b) : vsubps(to, a, b);
      case LaneOp::MulReals: return of_doubles ? vmulpd(to, a, b) : vmulps(to, a, b);
      case LaneOp::DivReals: return of_doubles ? vdivpd(to, a, b) : vdivps(to, a, b);
      case LaneOp::LesserReal: return of_doubles ? vminpd(to, a, b) : vminps(to, a, b);
      case LaneOp::GreaterReal: return of_doubles ? vmaxpd(to, a, b) : vmaxps(to, a, b);
      case LaneOp::CompareReals: return of_doubles ? vcmppd(to, a, b, relation) : vcmpps(to, a, b, relation);
      case LaneOp::ShuffleBytes: return vpshufb(to, a, b);
      case LaneOp::InterleaveLow: return vunpcklps(to, a, b);
      case LaneOp::InterleaveHigh: return vunpckhps(to, a, b);
      case LaneOp::EvenWords: return vshufps(to, a, b, 0b10'00'10'00);
      case LaneOp::OddWords: return vshufps(to, a, b, 0b11'01'11'01);
      case LaneOp::JoinBytes: return vinserti128(to, a, Xmm(b.getIdx()), 1);
      default: throw InternalError("a lane operation with two inputs has no host instruction");
    }
  }

  void write_unary(const HostInstruction& instruction, const Ymm& to, const Ymm& a) {
    constexpr std::uint8_t kToNearest = 0;
    const auto amount = static_cast<std::uint8_t>(instruction.immediate);
    const Xmm to_lower(to.getIdx()), lower(a.getIdx());
    switch (instruction.op) {
      case LaneOp::SqrtReals: return instruction.immediate != 0 ? vsqrtpd(to, a) : vsqrtps(to, a);
      case LaneOp::ShiftLeftBy: return vpslld(to, a, amount);
      case LaneOp::ShiftRightBy: return vpsrld(to, a, amount);
      case LaneOp::ShiftRightSignedBy: return vpsrad(to, a, amount);
      case LaneOp::IntsToSingles: return vcvtdq2ps(to, a);
      case LaneOp::SinglesToInts: return vcvttps2dq(to, a);
      case LaneOp::SwapMiddleLongs: return vpermq(to, a, 0b11'01'10'00);
      case LaneOp::UpperBytes: return vextracti128(to_lower, a, 1);
      case LaneOp::IntsToDoubles: return vcvtdq2pd(to, lower);
      case LaneOp::SinglesToDoubles: return vcvtps2pd(to, lower);
      case LaneOp::HalvesToSingles: return vcvtph2ps(to, lower);
      case LaneOp::ShortsToWords: return vpmovzxwd(to, lower);
      case LaneOp::SinglesToHalves: return vcvtps2ph(to_lower, a, kToNearest);
      default: throw InternalError("a lane operation with one input has no host instruction");
    }
  }

  std::map<NodeId, const void*> constants_;  // of the present function
};

HostFunction HostCode::compile(const LaneGraph& graph) {
  constexpr std::size_t kBufferBytes = 256 << 10;
  const HostListing listing = assign_host_registers(graph);
  const std::size_t bytes = Assembler::most_bytes_for(listing);
  if (assemblers_.empty() || !assemblers_.back()->has_room(bytes))
    assemblers_.push_back(std::make_unique<Assembler>(std::max(bytes, kBufferBytes)));
  return assemblers_.back()->assemble(graph, listing);
}

#else

class HostCode::Assembler {};
HostFunction HostCode::compile(const LaneGraph&) { return nullptr; }

#endif

HostCode::HostCode() = default;
HostCode::HostCode(HostCode&&) noexcept = default;
HostCode::~HostCode() = default;

}  // namespace gpusim::sim
