ARG BASE
FROM ${BASE}

# Debian's rustc has no rust-lld, so WASI builds pass `-C linker=wasm-ld-19`.
RUN install-packages rustc libstd-rust-dev-wasm32 lld-19
