#include "sim/api/runtime/cuda/tensor_maps.hpp"

#include <algorithm>

#include "sim/api/runtime/core/connection.hpp"
#include "sim/api/runtime/core/registered.hpp"

namespace gpusim::runtime::cuda {
namespace {

using isa::Type;

struct MapElement {
  Type type{};
  bool flushes = false;
};

// By CUtensorMapDataType.
constexpr auto kMapElements = std::to_array<MapElement>({{Type::U8},
                                                         {Type::U16},
                                                         {Type::U32},
                                                         {Type::I32},
                                                         {Type::U64},
                                                         {Type::I64},
                                                         {Type::F16},
                                                         {Type::F32},
                                                         {Type::F64},
                                                         {Type::BF16},
                                                         {Type::F32, true},
                                                         {Type::TF32},
                                                         {Type::TF32, true}});
constexpr unsigned kLastInterleave = 2, kLastSwizzle = 3, kLastPromotion = 3;
constexpr Address kTensorAlignment = 16;

// All but the box. Promotion to L2 is a hint.
sim::TensorMap map_of(unsigned element, unsigned rank, void* tensor, const std::uint64_t* sizes,
                      const std::uint64_t* strides, const std::uint32_t* element_strides, unsigned interleave,
                      unsigned swizzle, unsigned promotion, unsigned fill) {
  require(element < kMapElements.size() && rank >= 1 && rank <= isa::kMostTensorAxes);
  require(interleave <= kLastInterleave && swizzle <= kLastSwizzle && promotion <= kLastPromotion && fill <= 1);
  sim::TensorMap map{.address = expose_to_kernels(address_of(tensor)),
                     .element = kMapElements[element].type,
                     .flushes = kMapElements[element].flushes,
                     .rank = static_cast<int>(rank),
                     .interleave_bytes = 16 * interleave,
                     .swizzle_bytes = swizzle == 0 ? 0 : 16U << swizzle,
                     .fills_with_nan = fill != 0};
  std::copy_n(&at(sizes), rank, map.sizes.begin());
  std::copy_n(&at(element_strides), rank, map.element_strides.begin());
  if (rank > 1) std::copy_n(&at(strides), rank - 1, map.strides.begin() + 1);
  return map;
}

sim::TensorMapWords& aligned_map(sim::TensorMapWords* words) {
  require(address_of(words) % isa::kTensorMapAlignment == 0);
  return at(words);
}

void encode(sim::TensorMapWords* words, const sim::TensorMap& map) {
  aligned_map(words) = ask(protocol::EncodeTensorMap{}, std::as_bytes(std::span(&map, 1)));
}

}  // namespace

void encode_tiled_map(sim::TensorMapWords* words, unsigned element, unsigned rank, void* tensor,
                      const std::uint64_t* sizes, const std::uint64_t* strides, const std::uint32_t* box,
                      const std::uint32_t* element_strides, unsigned interleave, unsigned swizzle, unsigned promotion,
                      unsigned fill) {
  sim::TensorMap map =
      map_of(element, rank, tensor, sizes, strides, element_strides, interleave, swizzle, promotion, fill);
  std::copy_n(&at(box), rank, map.box.begin());
  encode(words, map);
}

void encode_im2col_map(sim::TensorMapWords* words, unsigned element, unsigned rank, void* tensor,
                       const std::uint64_t* sizes, const std::uint64_t* strides, const int* lower, const int* upper,
                       std::uint32_t channels, std::uint32_t pixels, const std::uint32_t* element_strides,
                       unsigned interleave, unsigned swizzle, unsigned promotion, unsigned fill) {
  sim::TensorMap map =
      map_of(element, rank, tensor, sizes, strides, element_strides, interleave, swizzle, promotion, fill);
  require(rank > 2);
  map.box[0] = channels;
  map.im2col = sim::TensorMap::Im2col{pixels};
  std::copy_n(&at(lower), rank - 2, map.im2col->lower.begin());
  std::copy_n(&at(upper), rank - 2, map.im2col->upper.begin());
  encode(words, map);
}

void replace_map_address(sim::TensorMapWords* words, void* tensor) {
  const Address address = expose_to_kernels(address_of(tensor));
  require(address % kTensorAlignment == 0);
  aligned_map(words)[isa::tensor_map::kAddressLow.word] = static_cast<std::uint32_t>(address);
  aligned_map(words)[isa::tensor_map::kAddressHigh.word] = static_cast<std::uint32_t>(address >> 32);
}

}  // namespace gpusim::runtime::cuda
