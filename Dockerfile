# scripts/build-image replaces this stage with a folder of binaries, and so pulls nothing.
FROM --platform=$BUILDPLATFORM docker.io/library/rust:1.95-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
WORKDIR /source
COPY . .
# Older buildah leaves TARGETARCH empty unless it is given a platform.
ARG TARGETARCH
ARG PROFILE=dist
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    binary=$(scripts/build-binary "${TARGETARCH:-$(dpkg --print-architecture)}") && \
    install -D "$binary" "/$TARGETARCH/scaleguard"

FROM scratch
ARG TARGETARCH
COPY --from=build /$TARGETARCH/scaleguard /usr/local/bin/scaleguard
COPY LICENSE /usr/share/doc/scaleguard/LICENSE
# For `kubectl exec POD -- scaleguard`.
ENV PATH=/usr/local/bin
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 9443 8080
ENTRYPOINT ["/usr/local/bin/scaleguard"]
CMD ["serve"]
