#include "launcher_connection.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace wearcast {

void send_to_launcher_without_delay() {
  // As in 1234.0;tcp4://127.0.0.1:40001.
  const char* address = std::getenv("PMIX_SERVER_URI4");
  if (address == nullptr) return;
  // PMIx does not say which descriptor it uses, but it opens that early.
  constexpr int kFirstDescriptors = 64;
  for (int descriptor = 0; descriptor < kFirstDescriptors; ++descriptor) {
    sockaddr_in peer{};
    socklen_t size = sizeof peer;
    if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) != 0 ||
        peer.sin_family != AF_INET || ntohl(peer.sin_addr.s_addr) != INADDR_LOOPBACK ||
        !std::string_view(address).ends_with("127.0.0.1:" + std::to_string(ntohs(peer.sin_port))))
      continue;
    const int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
}

}  // namespace wearcast
