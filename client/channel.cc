#include "client/channel.h"

#include <pwd.h>
#include <unistd.h>
#include "client/address.h"
#include "common/text/file.h"
#include "common/text/secrets.h"
#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"

namespace tablegc::client {
namespace {

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Transport(
    const Credentials& credentials) {
  const TlsFiles& files = credentials.files;
  if (!credentials.tls && files.empty() && credentials.server_name.empty()) {
    return grpc::InsecureChannelCredentials();
  }
  if (absl::Status status = CheckTlsFiles(files); !status.ok()) return status;
  grpc::SslCredentialsOptions options;
  for (const auto& [path, pem] : {std::pair(files.ca, &options.pem_root_certs),
                                  {files.certificate, &options.pem_cert_chain},
                                  {files.key, &options.pem_private_key}}) {
    if (path.empty()) continue;
    const absl::StatusOr<std::string> content = text::ReadFile(path, kMaxPemBytes);
    if (!content.ok()) return text::InFile(path, content.status());
    *pem = *content;
  }
  return grpc::SslCredentials(options);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const Credentials& credentials) {
  const auto transport = Transport(credentials);
  if (!transport.ok()) return transport.status();
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // By default gRPC backs off for up to two minutes, and would miss a service that is back.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // Despite its name, this is the time that one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5'000);
  if (IsLoopback(address)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  if (!credentials.server_name.empty()) arguments.SetSslTargetNameOverride(credentials.server_name);
  return grpc::CreateCustomChannel(address, *transport, arguments);
}

std::string UserName() {
  static const std::string kName = [] {
    const passwd* user = getpwuid(getuid());
    return user ? user->pw_name : std::to_string(getuid());
  }();
  return kName;
}

absl::Status Authorize(grpc::ClientContext& context, const Credentials& credentials) {
  absl::StatusOr<std::string> token;
  if (!credentials.token_file.empty()) {
    const auto tokens = text::ReadTokens(credentials.token_file);
    if (!tokens.ok()) return absl::UnauthenticatedError(tokens.status().message());
    token = tokens->front();
  } else if (!credentials.token.empty()) {
    token = text::ParseToken(credentials.token);
    if (!token.ok()) return absl::UnauthenticatedError(token.status().message());
  }
  if (token.ok()) {
    context.AddMetadata("authorization", "Bearer " + *token);
  } else {
    context.AddMetadata("tablegc-user-bin", UserName());
  }
  return absl::OkStatus();
}

}  // namespace tablegc::client
