#include "sim/driver/channel.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>
#include <random>
#include <span>
#include <vector>

namespace gpusim::sim {

void Channel::require_open() const {
  pollfd state{.fd = socket(), .events = POLLRDHUP};
  if (poll(&state, 1, 0) > 0) throw Disconnected();
}

void Channel::receive(void* to, std::size_t bytes) const {
  for (std::span rest(static_cast<char*>(to), bytes); !rest.empty();) {
    const ssize_t got = recv(socket(), rest.data(), rest.size(), MSG_WAITALL);
    if (got == 0 || (got < 0 && errno != EINTR)) throw Disconnected();
    if (got > 0) rest = rest.subspan(got);
  }
}

void Channel::send(std::initializer_list<std::string_view> parts, std::optional<int> file) const {
  std::vector<iovec> pieces;
  for (const std::string_view part : parts) {
    if (!part.empty()) pieces.push_back({const_cast<char*>(part.data()), part.size()});
  }
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  while (!pieces.empty()) {
    msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
    if (file) {
      message.msg_control = control.data();
      message.msg_controllen = control.size();
      cmsghdr* rights = CMSG_FIRSTHDR(&message);
      *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
      std::memcpy(CMSG_DATA(rights), &*file, sizeof(int));
    }
    const ssize_t result = sendmsg(socket(), &message, MSG_NOSIGNAL);
    if (result < 0 && errno != EINTR) throw Disconnected();
    if (result <= 0) continue;
    file.reset();
    auto sent = static_cast<std::size_t>(result);
    for (; !pieces.empty() && sent >= pieces.front().iov_len; pieces.erase(pieces.begin()))
      sent -= pieces.front().iov_len;
    if (!pieces.empty())
      pieces.front() = {static_cast<char*>(pieces.front().iov_base) + sent, pieces.front().iov_len - sent};
  }
}

// An abstract name leaves no file behind, and has no folder to make it too long.
ServerSocket::ServerSocket()
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"),
      name_(fmt::format("gpusim-{}-{:08x}", getpid(), std::random_device()())) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name_.copy(&address.sun_path[1], name_.size());
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name_.size());
  if (bind(socket(), reinterpret_cast<const sockaddr*>(&address), size) != 0 || listen(socket(), SOMAXCONN) != 0)
    throw InputError("cannot listen for the program: " + std::generic_category().message(errno));
}

std::optional<int> ServerSocket::accept() const {
  const int connection = accept4(socket(), nullptr, nullptr, SOCK_CLOEXEC);
  ucred peer{};
  socklen_t size = sizeof peer;
  if (connection < 0 || (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid()))
    return connection;
  close(connection);
  return std::nullopt;
}

}  // namespace gpusim::sim
