ARG BASE
FROM ${BASE}

# The JDK's set-up links its manual pages into a folder that a slim base lacks.
RUN mkdir -p /usr/share/man/man1 && install-packages default-jdk-headless

# Loading its own classes is a quarter of javac's time, so they are archived here.
RUN cd /tmp && echo 'record Warm(long n) { String text() { return "n" + n; } }' > Warm.java \
 && javac -J-XX:ArchiveClassesAtExit=/opt/javac.jsa --release 17 -Xlint:all Warm.java \
 && rm Warm.* \
 && printf '#!/bin/sh\nexec /usr/bin/javac -J-XX:SharedArchiveFile=/opt/javac.jsa "$@"\n' \
  > /usr/local/bin/javac \
 && chmod +x /usr/local/bin/javac
