# What every toolchain's image starts from. rulec reads the pinned Debian from the next line, and
# passes a copy of it instead where it cannot be pulled.
ARG DEBIAN=debian:13.1-slim
FROM ${DEBIAN}

# rulec adds machine/ to the context: the builder's Debian mirror and public certificates.
COPY machine/ /
COPY install-packages /usr/local/sbin/

# Containers run as whoever calls, so the home and the caches must be open to any user.
ENV LANG=C.UTF-8 HOME=/tmp XDG_CACHE_HOME=/var/cache/toolchain
RUN { grep -q '^13\.' /etc/debian_version || { echo "the base is not Debian 13"; exit 1; }; } \
 && chmod +x /usr/local/sbin/install-packages \
 && mkdir -m 777 "$XDG_CACHE_HOME"
