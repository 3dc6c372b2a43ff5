FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked && cp target/release/scaleguard /scaleguard

# glibc, with no shell. musl's allocator would make the server's threads wait for each other.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /scaleguard /usr/local/bin/scaleguard
COPY LICENSE /usr/share/doc/scaleguard/LICENSE
# A number, so that the kubelet can verify runAsNonRoot.
USER 65532:65532
EXPOSE 9443 8080
ENTRYPOINT ["/usr/local/bin/scaleguard"]
CMD ["serve"]
