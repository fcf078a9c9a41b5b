# From the repository's root:  docker build -f deploy/image/Dockerfile -t tablegc:0.3.0 .

# Debian 12, or an image made from it.
ARG BASE=debian:12-slim

# Any image with micromamba and bash.
ARG MICROMAMBA=mambaorg/micromamba:2

# For archives. Debian 12's pg_dump fits servers up to version 15, and 18's also fits 17.
FROM ${MICROMAMBA} AS clients
USER root
COPY deploy/image/install-clients /
RUN /install-clients /clients 16 18

FROM ${BASE} AS toolchain
WORKDIR /src
COPY scripts/install-packages scripts/packages.sh scripts/
RUN bash -ec 'source scripts/packages.sh; \
    scripts/install-packages "${build_packages[@]}" "${packaging_packages[@]}"'

FROM toolchain AS build
COPY . .
RUN --mount=type=cache,target=/ccache CCACHE_DIR=/ccache ./dev package

FROM ${BASE}
# More packages from Debian.
ARG EXTRA_PACKAGES=""
# The package, and not its files, so that a scanner finds every library in dpkg's list. The
# client library stays out.
COPY --from=build /src/build/tablegc_*.deb /tmp/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o 'DPkg::Options::=--path-exclude=/usr/include/tablegc/*' \
        -o 'DPkg::Options::=--path-exclude=/usr/lib/*libtablegc_*.a' \
        /tmp/tablegc_*.deb ca-certificates postgresql-client rclone ${EXTRA_PACKAGES} \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /tmp/tablegc_*.deb \
    && useradd --uid 65532 --user-group --no-log-init --home-dir /nonexistent \
        --shell /usr/sbin/nologin tablegc
COPY --from=clients /clients /usr/lib/postgresql
COPY deploy/image/tablegc-sidecar /usr/bin/
LABEL org.opencontainers.image.title=tablegc \
      org.opencontainers.image.description="A garbage collector for PostgreSQL tables" \
      org.opencontainers.image.licenses=Apache-2.0
# By number, or Kubernetes could not tell that it is not root.
USER 65532:65532
EXPOSE 7450 9450
ENTRYPOINT ["tablegcd"]
CMD ["--config", "/etc/tablegc/config/tablegc.yaml"]
