ARG BASE
FROM ${BASE}

RUN install-packages golang-go

# Compiling the standard library would cost every run 15 s, so its cache is filled here. Go evicts
# entries that look five days unused, hence the dates in the future.
ENV CGO_ENABLED=0
COPY warm.go /tmp/warm/
RUN cd /tmp/warm && go mod init warm && go vet . && go build . \
 && rm -rf /tmp/warm /tmp/.config \
 && chmod -R a+rwX "$XDG_CACHE_HOME" \
 && find "$XDG_CACHE_HOME" -type f -exec touch -d 2100-01-01 {} +
