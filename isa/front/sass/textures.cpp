#include "isa/front/sass/textures.hpp"

#include <algorithm>
#include <bit>

namespace gpusim::isa::sass {
namespace {

// The operands are two vectors of registers. The first has the coordinates; the second has the handle, with .B, and
// the level, with .LL. With .SCR they are one list of at most four, cut in the middle.
struct FetchOperands {
  std::vector<Operand> coordinates;
  Operand handle;
};

FetchOperands fetch_operands(Translation& in, Term& first, Term* second, int dimensions) {
  const bool has_handle = in.take("B"), has_level = in.take("LL");
  const int all = dimensions + static_cast<int>(has_handle) + static_cast<int>(has_level);
  const int in_first = in.take("SCR") ? (all + 1) / 2 : dimensions;
  in.ignore({"LZ", "NODEP"});
  std::vector<Operand> words = in.read_words(first, in_first);
  if (all > in_first && second == nullptr) in.refuse();
  if (all > in_first) std::ranges::copy(in.read_words(*second, all - in_first), std::back_inserter(words));
  return {{words.begin(), words.begin() + dimensions}, has_handle ? words[dimensions] : Operand()};
}

// A texture has one level, so the level changes nothing. The first result holds the third and fourth of the channels
// that the mask names, and the second the first two.
template <Type Coordinates>
void fetch(Translation& in) {
  Term &late = in.next(), &early = in.next(), &first = in.next();
  Term* second = in.next_if(TermKind::Register);
  Operand handle;
  if (Term* uniform = in.next_if(TermKind::Uniform)) {
    handle = in.read(*uniform);
    if (in.number() != 0) in.refuse();
  } else if (const Term* bank = in.next_if(TermKind::Number)) {
    handle = in.constants.read(in, bank->bits, std::uint64_t{4} * in.number(), Width::Word);
  }
  const std::string& shape = in.next().text;
  if (shape != "1D" && shape != "2D" && shape != "3D") throw Unknown("a texture of the kind " + shape);
  const int dimensions = shape[0] - '0';
  const std::uint32_t mask = in.left() > 0 ? in.number() : 0xF;
  auto [sources, own_handle] = fetch_operands(in, first, second, dimensions);
  if (handle.is_none() == own_handle.is_none() || mask == 0 || mask > 0xF) in.refuse();
  sources.insert(sources.begin(), in.pack(handle.is_none() ? own_handle : handle, word(0)));

  std::vector<Operand> channels(std::bit_width(mask)), wanted;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    channels[channel] = in.temporary(Width::Word);
    if ((mask >> channel & 1) != 0) wanted.push_back(channels[channel]);
  }
  const auto mode = static_cast<Mode>(static_cast<int>(Mode::Dim1) + dimensions - 1);
  in.emit({Opcode::Texture, Type::B32, Coordinates, mode}, channels, sources);
  const auto middle = wanted.begin() + std::min<std::ptrdiff_t>(2, std::ssize(wanted));
  in.write_words(early, {wanted.begin(), middle});
  if (middle != wanted.end()) in.write_words(late, {middle, wanted.end()});
}

}  // namespace

Rules texture_rules() {
  return {{"TEX", {fetch<Type::F32>, CostClass::Texture}}, {"TLD", {fetch<Type::I32>, CostClass::Texture}}};
}

}  // namespace gpusim::isa::sass
