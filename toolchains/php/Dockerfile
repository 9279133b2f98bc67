ARG BASE
FROM ${BASE}

RUN install-packages php-cli
