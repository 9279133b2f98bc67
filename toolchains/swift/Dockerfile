ARG BASE
FROM ${BASE}

RUN install-packages swiftlang libc6-dev

# The first import of a module compiles its interface, so the module cache is filled here.
RUN mkdir /tmp/warm && cd /tmp/warm \
 && printf 'import Foundation\nimport Glibc\nprint(1)\n' > main.swift \
 && swiftc -Onone main.swift && ./main \
 && rm -rf /tmp/warm \
 && chmod -R a+rwX "$XDG_CACHE_HOME"
