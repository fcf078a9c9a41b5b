# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that ./dev needs, and how it installs them.

readonly build_packages=(
  g++ cmake ninja-build ccache mold pkg-config tzdata
  libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc
  libpqxx-dev libpq-dev libssl-dev
  prometheus-cpp-dev libcivetweb-dev zlib1g-dev libcurl4-openssl-dev libmicrohttpd-dev
  libabsl-dev libre2-dev libyaml-cpp-dev libcli11-dev libspdlog-dev libfmt-dev libicu-dev
  nlohmann-json3-dev node-d3-hierarchy
)
readonly test_libraries=(libgtest-dev libgmock-dev libbenchmark-dev librapidcheck-dev)
readonly server_packages=(postgresql-15)
readonly test_packages=(
  postgresql-15-repack libfaketime pgbouncer prometheus openssl python3-grpcio python3-protobuf
  rclone postgresql-15-partman postgresql-15-cron chromium chromium-driver python3-selenium
  git python3-aiosmtpd python3-pip python3-pytest python3-setuptools python3-venv python3-wheel
)
readonly deploy_packages=(systemd jq)
readonly packaging_packages=(dpkg-dev file)
readonly fuzz_packages=(clang-19 libclang-rt-19-dev)
readonly lint_packages=(
  clang-tidy-19 clang-format-19 shellcheck mypy flake8 python3-pytest eslint node-typescript
)

# From conda-forge, for `./dev test --deploy` and `--latest`.
readonly conda_tools=(
  kubernetes-server kubernetes-client etcd kubernetes-helm kustomize buf grpcurl docker-compose
)
readonly conda_libraries=(
  cxx-compiler cmake pkg-config libgrpc libprotobuf libabseil re2 libpqxx prometheus-cpp openssl libcurl
  zlib libmicrohttpd yaml-cpp cli11 'spdlog>=1.15' fmt icu gtest gmock benchmark rapidcheck
  nlohmann_json
)

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian. Carrying on as if it had the likes of: $*"
    return
  fi
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo. As root, install: ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing ${missing[*]}"
  "${sudo[@]}" scripts/install-packages "${missing[@]}"
}

# install_conda NAME PACKAGE...: sets `prefix` to an environment with the packages.
install_conda() {
  # Root's tests run the server as another user, who cannot enter root's home.
  # shellcheck disable=SC2154
  if ((EUID == 0)); then prefix=/var/cache/tablegc/$1; else prefix=$cache/$1; fi
  [[ $(cat "$prefix/packages" 2>/dev/null) != "${*:2}" ]] || return 0
  command -v micromamba >/dev/null ||
    die "this needs micromamba, which is not on the PATH." \
      "Install it from https://mamba.readthedocs.io"
  say "Installing ${*:2} from conda-forge in $prefix"
  (umask 022 && micromamba create -qy -p "$prefix" --override-channels -c conda-forge "${@:2}")
  echo "${*:2}" >"$prefix/packages"
}
