#include "isa/front/amdgcn/images.hpp"

#include <bit>

namespace gpusim::isa::amdgcn {
namespace {

// The descriptor is that of a HipTextureObject, and the result has a register for each channel of the mask.
void fetch_texels(Translation& in, const Term& to, const Operands& descriptor, Operands coordinates, Type as,
                  std::uint32_t mask) {
  if (coordinates.empty() || coordinates.size() > 3 || mask == 0 || mask > 0xF) in.refuse();
  const auto shape = static_cast<Mode>(static_cast<int>(Mode::Dim1) + coordinates.size() - 1);
  coordinates.insert(coordinates.begin(), in.pack(descriptor[0], descriptor[1]));
  Operands channels(std::bit_width(mask)), wanted;
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    channels[channel] = in.temporary(Width::Word);
    if ((mask >> channel & 1) != 0) wanted.push_back(channels[channel]);
  }
  in.emit({Opcode::Texture, Type::B32, as, shape}, channels, coordinates);
  in.write_words(to, wanted);
  in.cost = CostClass::Texture;
  in.counters.raised = WaitCounter::Memory;
}

// It may list registers that do not adjoin, as [v1, v4].
Operands read_coordinates(Translation& in, const Term& term) {
  if (!term.text.starts_with('[') || !term.text.ends_with(']')) return in.read_words(term, term.count);
  const std::vector<Statement> list = parse_statements("list " + term.text.substr(1, term.text.size() - 2));
  Operands coordinates;
  for (const Term& one : list.front().terms) coordinates.push_back(in.read(one, Type::B32));
  return coordinates;
}

// A texture has one level. Before RDNA, an instruction does not say how many coordinates it reads.
void sample_image(Translation& in) {
  if (!in.mode.is_rdna) throw Unknown("a texture fetch on CDNA");
  in.take_suffix("lz");
  const Term& to = in.next();
  const Operands coordinates = read_coordinates(in, in.next());
  const Operands descriptor = in.read_words(in.next(), 8);
  in.read_words(in.next(), 4);
  if (in.take_text("dim") != "SQ_RSRC_IMG_" + std::to_string(coordinates.size()) + "D") in.refuse();
  fetch_texels(in, to, descriptor, coordinates, Type::F32,
               static_cast<std::uint32_t>(in.take_number("dmask").value_or(0)));
}

void fetch_by_index(Translation& in) {
  const auto mask = in.take_one<std::uint32_t>({{"x", 1}, {"xy", 3}, {"xyz", 7}, {"xyzw", 15}});
  const Term &to = in.next(), &index = in.next();
  const Operands descriptor = in.read_words(in.next(), 4);
  if (!in.take("idxen") || in.number() != 0) in.refuse();
  fetch_texels(in, to, descriptor, in.read_words(index, 1), Type::I32, mask.value_or(0));
}

}  // namespace

Rules image_rules() { return {{"image_sample", sample_image}, {"buffer_load_format", fetch_by_index}}; }

}  // namespace gpusim::isa::amdgcn
