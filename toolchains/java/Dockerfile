ARG BASE
FROM ${BASE}

# The JDK's set-up links its manual pages into a folder that a slim base lacks.
RUN mkdir -p /usr/share/man/man1 && install-packages default-jdk-headless
