ARG BASE
FROM ${BASE}

# The same step as in the rust image, so that the two share its layer.
RUN install-packages rustc libstd-rust-dev-wasm32 lld-19
# CBMC has gcc preprocess the C that wasm2c writes.
RUN install-packages cbmc wabt gcc libc6-dev
