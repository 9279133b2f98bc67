ARG BASE
FROM ${BASE}

RUN install-packages nodejs node-typescript
