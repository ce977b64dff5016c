// Copies and fills. Each function that makes one has the arguments of its calls in the API; see forms.hpp.
#pragma once

#include "sim/api/runtime/core/operation.hpp"

namespace gpusim::runtime {

Copy copy_1d(void* to, const void* from, size_t bytes, Direction direction);
Copy copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
             Direction direction);
Copy copy_3d(const CopyParameters* parameters);
Copy copy_peer(void* to, int to_device, const void* from, int from_device, size_t bytes);
Copy copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, Direction direction);
Copy copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, Direction direction);

// In these, x and widths are in bytes.
Copy copy_2d_to_array(const Array* to, size_t x, size_t y, const void* from, size_t from_pitch, size_t width,
                      size_t height, Direction direction);
Copy copy_2d_from_array(void* to, size_t to_pitch, const Array* from, size_t x, size_t y, size_t width, size_t height,
                        Direction direction);
Copy copy_2d_between_arrays(const Array* to, size_t to_x, size_t to_y, const Array* from, size_t from_x, size_t from_y,
                            size_t width, size_t height, Direction direction);
// These go on from the end of one row of an array to the start of the next.
Copy copy_to_array(const Array* to, size_t x, size_t y, const void* from, size_t bytes, Direction direction);
Copy copy_from_array(void* to, const Array* from, size_t x, size_t y, size_t bytes, Direction direction);
Copy copy_between_arrays(const Array* to, size_t to_x, size_t to_y, const Array* from, size_t from_x, size_t from_y,
                         size_t bytes, Direction direction);

Fill fill_1d(void* to, int value, size_t bytes);
Fill fill_2d(void* to, size_t pitch, int value, size_t width, size_t height);
Fill fill_3d(PitchedPointer to, int value, Extent extent);
Fill fill_elements(const FillParameters* parameters);

Time run_copy(const Copy& copy, Time earliest);
Time run_fill(const Fill& fill, Time earliest);

// A copy or a fill of no bytes, which cannot be a node.
bool moves_nothing(const Operation& operation);
// Whether one is a copy between other kinds of memory than the other, which an executable graph cannot change to.
bool changes_memory_kinds(const Operation& old, const Operation& wanted);

// Whether the call returns only when the operation has ended.
bool holds_up_host(const Copy& copy, bool is_async);
bool holds_up_host(const Fill& fill, bool is_async);

}  // namespace gpusim::runtime
