#include "sim/device/buffer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/error.hpp"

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
      borrowed_(other.borrowed_),
      host_writes_(other.host_writes_),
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

void Buffer::share_with_host(int file, bool keeps_contents) {
  replace_pages(std::make_shared<Pages>(bytes_, file, address_), keeps_contents);
  is_shared_with_host_ = true;
}

void Buffer::detach() { replace_pages(std::make_shared<Pages>(bytes_, nullptr), true); }

void Buffer::borrow(std::uint8_t* host) {
  borrowed_ = std::make_shared<Pages>(std::span(host, bytes_));
  replace_pages(borrowed_, false);
}

void Buffer::write_host_in_place() {
  if (host_writes_ == HostWrites::Returned && pages_ == borrowed_) writable_ = pages_.get();
}

void Buffer::write_back_to_host() const {
  if (host_writes_ == HostWrites::Returned) pages_->write_back(borrowed_->data());
}

void Buffer::replace_pages(std::shared_ptr<Pages> pages, bool keeps_contents) {
  if (keeps_contents) std::ranges::copy(pages_->range(0, bytes_), pages->range(0, bytes_).begin());
  pages->mark_written();
  pages_ = std::move(pages);
  replaced_.reset();
  readable_ = pages_.get();
  writable_ = nullptr;
}

Pages& Buffer::unshare() {
  const std::scoped_lock lock(unsharing_);
  if (Pages* own = writable_) return *own;
  if (host_writes_ == HostWrites::Refused)
    throw InputError(fmt::format("{}: the kernel writes to this array, which is read-only", info_.name));
  replaced_.reset();
  pages_->absorb_unshared_bases();
  if (pages_.use_count() > 1 && !is_shared_with_host_) {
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
