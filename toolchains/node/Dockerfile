ARG BASE
FROM ${BASE}

RUN install-packages nodejs node-typescript

# One short compilation never repays V8's optimising compiler, which would take 40% of its time.
RUN printf '#!/bin/sh\nexec node --no-opt /usr/bin/tsc "$@"\n' > /usr/local/bin/tsc \
 && chmod +x /usr/local/bin/tsc
