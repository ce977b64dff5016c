#include "sim/device/buffer.hpp"

namespace gpusim::sim {

Buffer::Buffer(BufferKind kind, BufferInfo info, std::uint64_t address, Generator generator)
    : address_(address),
      bytes_(info.bytes()),
      pages_(std::make_shared<Pages>(bytes_,
                                     generator ? std::make_shared<const Generator>(std::move(generator)) : nullptr)),
      kind_(kind),
      info_(std::move(info)) {
  readable_ = pages_.get();
}

Buffer::Buffer(const Buffer& other)
    : address_(other.address_),
      bytes_(other.bytes_),
      readable_(other.pages_.get()),
      pages_(other.pages_),
      kind_(other.kind_),
      info_(other.info_),
      uses_huge_pages_(other.uses_huge_pages_) {
  other.writable_ = nullptr;
}

void Buffer::view_as(isa::Type type) {
  if (bytes_ % bytes_of(type) != 0) return;
  info_.type = type;
  info_.count = bytes_ / bytes_of(type);
}

void Buffer::use_huge_pages() {
  uses_huge_pages_ = true;
  pages_->use_huge_pages();
}

Pages& Buffer::unshare() {
  const std::scoped_lock lock(unsharing_);
  if (Pages* own = writable_) return *own;
  replaced_.reset();
  pages_->absorb_unshared_bases();
  if (pages_.use_count() > 1) {
    replaced_ = pages_;
    pages_ = Pages::copy_of(replaced_);
    if (uses_huge_pages_) pages_->use_huge_pages();
  }
  pages_->mark_written();
  readable_ = pages_.get();
  writable_ = pages_.get();
  return *pages_;
}

}  // namespace gpusim::sim
