ARG BASE
FROM ${BASE}

# Untried: Kani's installer needs the open internet. Debian's rustc replays counterexamples.
RUN install-packages rustc gcc libc6-dev ca-certificates curl
ENV RUSTUP_HOME=/opt/rustup CARGO_HOME=/opt/cargo KANI_HOME=/opt/kani PATH=$PATH:/opt/cargo/bin
RUN curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path --profile minimal \
 && /opt/cargo/bin/cargo install --locked kani-verifier --version 0.64.0 \
 && PATH=/opt/cargo/bin:$PATH cargo kani setup \
 && chmod -R a+rX /opt
