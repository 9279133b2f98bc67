ARG BASE
FROM ${BASE}

RUN install-packages ruby
