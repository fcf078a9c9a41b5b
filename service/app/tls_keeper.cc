#include "service/app/tls_keeper.h"

#include <fcntl.h>
#include <openssl/pem.h>
#include <sys/mman.h>
#include <unistd.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <utility>

#include "client/credentials.h"
#include "common/log.h"
#include "common/status.h"
#include "common/text/file.h"

namespace tablegc {
namespace {

// Returns the expiry time of the first certificate in `pem`.
absl::Time ExpiryOf(const std::string& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509_AUX(input.get(), nullptr, nullptr, nullptr), X509_free);
  std::tm end = {};
  if (certificate) ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &end);
  return absl::FromTM(end, absl::UTCTimeZone());
}

// Replaces the content in one step, so that a reader of the descriptor's path gets either the old
// content or the new.
absl::Status Replace(int& descriptor, const std::string& content) {
  const int copy = memfd_create("tls", MFD_CLOEXEC);
  const bool written = write(copy, content.data(), content.size()) == std::ssize(content);
  if (written && descriptor < 0) {
    descriptor = copy;
    return absl::OkStatus();
  }
  const bool replaced = written && dup3(copy, descriptor, O_CLOEXEC) >= 0;
  close(copy);
  return replaced ? absl::OkStatus() : Refused("cannot make a copy of the files in memory");
}

}  // namespace

TlsKeeper::~TlsKeeper() {
  watcher_ = {};
  for (const int descriptor : descriptors_) close(descriptor);
}

absl::Status TlsKeeper::Start() {
  if (files_.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Update());
  watcher_ = std::jthread([this](const std::stop_token& stop) { Watch(stop); });
  return absl::OkStatus();
}

TlsFiles TlsKeeper::copies() const {
  if (files_.empty()) return {};
  const auto path = [this](int i) { return fmt::format("/proc/self/fd/{}", descriptors_.at(i)); };
  return {path(0), path(1), files_.ca.empty() ? "" : path(2)};
}

absl::StatusOr<TlsKeeper::Contents> TlsKeeper::Read() const {
  Contents contents;
  for (size_t i = 0; const std::string& path : {files_.certificate, files_.key, files_.ca}) {
    if (path.empty()) continue;
    absl::StatusOr<std::string> content = text::ReadFile(path, client::kMaxPemBytes);
    if (!content.ok()) return text::InFile(path, content.status());
    contents.at(i++) = *std::move(content);
  }
  return contents;
}

absl::Status TlsKeeper::Update() {
  ASSIGN_OR_RETURN(const Contents contents, Read());
  if (contents == in_force_) return absl::OkStatus();
  RETURN_IF_ERROR(client::CheckTlsFiles(files_));
  ASSIGN_OR_RETURN(const Contents checked, Read());
  if (checked != contents) return Refused("the files changed while they were read");

  for (size_t i = 0; i < contents.size(); ++i)
    RETURN_IF_ERROR(Replace(descriptors_.at(i), contents.at(i)));
  in_force_ = contents;
  metrics_.ServingCertificate(ExpiryOf(contents.front()));
  return absl::OkStatus();
}

void TlsKeeper::Watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  absl::Status last;
  while (
      !never.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    const absl::Status status = Update();
    metrics_.ReadTlsFiles(status.ok());
    if (std::exchange(last, status) != status && !status.ok()) {
      Log(LogLevel::kError, "the old TLS files stay in force: {}", Message(status));
    }
  }
}

}  // namespace tablegc
