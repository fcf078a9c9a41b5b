#include "service/metrics/endpoint.h"

#include <microhttpd.h>
#include <netdb.h>
#include <prometheus/counter.h>
#include <prometheus/registry.h>
#include <prometheus/summary.h>
#include <prometheus/text_serializer.h>
#include <zlib.h>

#include <cstring>

#include "common/status.h"
#include "common/stopwatch.h"

namespace tablegc {
namespace {

// Beyond this many clients, each new client ends the oldest connection. So clients that are slow or
// idle cannot keep a probe of /healthz out.
constexpr unsigned kMaxClients = 256;

void NoteConnection(void* endpoint, MHD_Connection* connection, void** /*state*/,
                    MHD_ConnectionNotificationCode code) {
  const int socket =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  if (code == MHD_CONNECTION_NOTIFY_STARTED) {
    static_cast<Endpoint*>(endpoint)->Opened(socket);
  } else {
    static_cast<Endpoint*>(endpoint)->Closing(socket);
  }
}

std::string Gzip(std::string text) {
  z_stream stream = {};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), 0);
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

MHD_Result AnswerRequest(void* endpoint, MHD_Connection* connection, const char* url,
                         const char* /*method*/, const char* /*version*/, const char* /*upload*/,
                         size_t* /*upload_size*/, void** /*state*/) {
  const std::string_view path = url;
  const bool scrape = path == "/metrics" || path == "/metrics/";
  const char* accepted =
      MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Accept-Encoding");
  const bool gzip = scrape && accepted != nullptr && std::strstr(accepted, "gzip") != nullptr;
  std::string body = scrape ? static_cast<Endpoint*>(endpoint)->Scrape(gzip) : "";

  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  MHD_add_response_header(response.get(), "Content-Type",
                          "text/plain; version=0.0.4; charset=utf-8");
  if (gzip) MHD_add_response_header(response.get(), "Content-Encoding", "gzip");
  // /healthz is for health probes, which cannot speak TLS to the API.
  return MHD_queue_response(
      connection, scrape || path == "/healthz" ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, response.get());
}

}  // namespace

Endpoint::Endpoint(const prometheus::Collectable& source, prometheus::Registry& registry)
    : source_(source),
      bytes_(prometheus::BuildCounter()
                 .Name("exposer_transferred_bytes_total")
                 .Help("Bytes sent to scrapers.")
                 .Register(registry)
                 .Add({})),
      scrapes_(prometheus::BuildCounter()
                   .Name("exposer_scrapes_total")
                   .Help("Scrapes answered.")
                   .Register(registry)
                   .Add({})),
      microseconds_(
          prometheus::BuildSummary()
              .Name("exposer_request_latencies")
              .Help("Time to answer a scrape, in microseconds.")
              .Register(registry)
              .Add({}, prometheus::Summary::Quantiles{{0.5, 0.05}, {0.9, 0.01}, {0.99, 0.001}})) {}

Endpoint::~Endpoint() {
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

void Endpoint::Opened(int socket) {
  const std::lock_guard lock(sockets_mutex_);
  sockets_.push_back(socket);
  if (sockets_.size() <= kMaxClients) return;
  shutdown(sockets_.front(), SHUT_RDWR);
  sockets_.pop_front();
}

void Endpoint::Closing(int socket) {
  const std::lock_guard lock(sockets_mutex_);
  sockets_.remove(socket);
}

std::string Endpoint::Scrape(bool gzip) {
  const std::lock_guard one_at_a_time(scraping_);
  const Stopwatch stopwatch;
  std::string body = prometheus::TextSerializer().Serialize(source_.Collect());
  if (gzip) body = Gzip(std::move(body));
  scrapes_.Increment();
  bytes_.Increment(body.size());
  microseconds_.Observe(absl::ToDoubleMicroseconds(stopwatch.elapsed()));
  return body;
}

absl::StatusOr<int> Endpoint::Listen(const std::string& address) {
  const size_t colon = address.rfind(':');
  const bool v6 = address.starts_with('[');
  const std::string host = v6 ? address.substr(1, colon - 2) : address.substr(0, colon);
  const addrinfo hints = {.ai_family = v6 ? AF_INET6 : AF_INET, .ai_socktype = SOCK_STREAM};
  if (addrinfo* found = nullptr;
      getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &hints, &found) == 0) {
    const unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                           (v6 ? MHD_USE_DUAL_STACK : 0);
    daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, AnswerRequest, this,
                               MHD_OPTION_SOCK_ADDR, found->ai_addr, MHD_OPTION_CONNECTION_TIMEOUT,
                               3U, MHD_OPTION_CONNECTION_LIMIT, 4 * kMaxClients,
                               MHD_OPTION_NOTIFY_CONNECTION, NoteConnection, this, MHD_OPTION_END);
    freeaddrinfo(found);
  }
  if (daemon_ != nullptr) return MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
  return Refused(
      "cannot serve metrics on {} (metrics_listen): the port is in use, or the address is not this "
      "machine's",
      address);
}

}  // namespace tablegc
